#include "sources/ctf/metadata.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    clrtap::ctf::Metadata metadata;
    // Bare text reaches the grammar without the fuzzer having to get packet lengths right.
    const std::string_view input{data, size};
    input.starts_with('W') ? metadata.append(input) : metadata.append_text(input);
  } catch (const clrtap::BadData&) {
    return 0;
  }
  return 0;
}
