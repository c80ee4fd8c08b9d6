#include "sources/recording/metadata_file.hpp"

#include <system_error>

#include "base/files.hpp"
#include "sources/ctf/metadata.hpp"

namespace clrtap::recording {

MetadataFile::MetadataFile(const std::filesystem::path& folder) {
  const auto bytes = read_file(folder / "metadata", ctf::Metadata::max_size + 1);
  if (!bytes) {
    throw BadData{std::generic_category().message(errno)};
  }
  if (bytes->size() > ctf::Metadata::max_size) {
    throw BadData{"it is larger than 32 MiB"};
  }
  // CTF 1.8, section 7.1: plain text, or packets whose headers give their sizes in bits.
  constexpr std::string_view magic = "\x57\x1d\xd1\x75";
  constexpr std::size_t header_size = 37;
  std::string_view rest = *bytes;
  if (!rest.starts_with(magic)) {
    text = rest;
    return;
  }
  while (is_whole && rest.size() >= header_size && rest.starts_with(magic)) {
    const std::size_t content = load<std::uint32_t>(rest.data() + 24) / 8;
    const std::size_t padded = load<std::uint32_t>(rest.data() + 28) / 8;
    text += rest.substr(header_size, std::max(content, header_size) - header_size);
    is_whole = header_size <= content && content <= padded && padded <= rest.size();
    rest.remove_prefix(is_whole ? padded : 0);
  }
  is_whole = rest.empty();
  if (!is_whole) {
    const std::size_t last = text.rfind(block_end);
    text.resize(last == std::string::npos ? 0 : last + block_end.size());
  }
}

bool MetadataFile::is_of_kernel() const {
  return text.find("domain = \"kernel\";") != std::string::npos;
}

bool MetadataFile::is_written_by_lttng() const {
  const auto has = [this](std::string_view part) { return text.find(part) != std::string::npos; };
  // The tracer's name proves nothing, because a converted trace keeps it. Only LTTng writes a
  // variant named `v` in the event header.
  return has("variant <") && has("} v;") && !has("byte_order = be;\n\tpacket.header");
}

}  // namespace clrtap::recording
