#include "net/gzip.hpp"

#include <libdeflate.h>

#include <memory>

namespace clrtap::net {

std::string gzip(std::string_view bytes) {
  constexpr int fastest = 1;  // Even this level shrinks a scrape to a twentieth.
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor{
      libdeflate_alloc_compressor(fastest), libdeflate_free_compressor};
  if (!compressor) {
    throw std::bad_alloc{};
  }
  const std::size_t bound = libdeflate_gzip_compress_bound(compressor.get(), bytes.size());
  // Left uninitialised, so that the pages that compression saves are never touched.
  const auto output = std::make_unique_for_overwrite<char[]>(bound);  // NOLINT(*-c-arrays)
  return {output.get(), libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(),
                                                 output.get(), bound)};
}

}  // namespace clrtap::net
