#include "recording/salvage.hpp"

#include <algorithm>
#include <fstream>

#include "ctf/packet_cut.hpp"
#include "recording/metadata_file.hpp"
#include "support/files.hpp"

namespace clrtap::recording {
namespace {

/// A packet that is cut is read into memory, so only this much of it is kept.
constexpr std::size_t max_cut_packet = std::size_t{64} * 1024 * 1024;
/// 146 years since boot. The library refuses a time that overflows when the epoch is added.
constexpr std::uint64_t max_time = std::uint64_t{1} << 62U;

std::string read_part(std::ifstream& file, std::uint64_t offset, std::uint64_t size) {
  std::string bytes(size, '\0');
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  bytes.resize(static_cast<std::size_t>(
      file.read(bytes.data(), static_cast<std::streamsize>(size)).gcount()));
  return bytes;
}

/// In bytes.
struct PacketSizes {
  std::uint64_t content = 0;
  std::uint64_t padded = 0;
};

/// Nothing if no whole header and context, which the library would accept, is at `offset`.
std::optional<PacketSizes> packet_at(const ctf::Metadata& metadata, std::ifstream& file,
                                     std::uint64_t offset) {
  const std::string bytes = read_part(file, offset, ctf::PacketHead::max_size);
  try {
    const ctf::PacketHead head{metadata, bytes};
    const bool has_times =
        std::max(head.get("timestamp_begin"), head.get("timestamp_end")) < max_time;
    const bool in_bytes = (head.get("content_size") | head.get("packet_size")) % 8 == 0;
    const PacketSizes sizes{head.content_size(), head.get("packet_size") / 8};
    return has_times && in_bytes ? std::optional{sizes} : std::nullopt;
  } catch (const BadData&) {
    return std::nullopt;
  }
}

/// Where the whole packets at the start of a stream end.
std::uint64_t whole_size(const ctf::Metadata& metadata, const std::filesystem::path& stream) {
  std::ifstream file{stream, std::ios::binary};
  if (!file) {
    throw_errno("cannot read " + stream.string());
  }
  const std::uint64_t size = file_size(stream);
  std::uint64_t whole = 0;
  std::optional<PacketSizes> sizes;
  while ((sizes = packet_at(metadata, file, whole)) && sizes->padded <= size - whole) {
    whole += sizes->padded;
  }
  return whole;
}

void copy_whole_events(const ctf::Metadata& metadata, const std::filesystem::path& from,
                       std::uint64_t whole, const std::filesystem::path& to) {
  copy_file(from, to);
  permissions(to, std::filesystem::perms::owner_write, std::filesystem::perm_options::add);
  resize_file(to, whole);
  std::ifstream file{from, std::ios::binary};
  if (const auto sizes = packet_at(metadata, file, whole)) {
    const std::string packet = ctf::cut_packet(
        metadata, read_part(file, whole, std::min(sizes->content, max_cut_packet)), 0, never, 0);
    if (!(std::ofstream{to, std::ios::binary | std::ios::app} << packet << std::flush)) {
      throw_errno("cannot write " + to.string());
    }
  }
}

std::vector<std::filesystem::path> streams_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> streams;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file() && name != "metadata" && !name.starts_with('.')) {
      streams.push_back(entry.path());
    }
  }
  return streams;
}

/// Nothing for metadata that lib/ctf is not made for, such as the kernel's.
std::optional<ctf::Metadata> ust_metadata(const std::string& text) {
  std::optional<ctf::Metadata> metadata{std::in_place};
  try {
    metadata->append_text(text);
  } catch (const BadData&) {
    return std::nullopt;
  }
  if (metadata->environment().text("tracer_name") != "lttng-ust") {
    metadata.reset();
  }
  return metadata;
}

}  // namespace

bool is_well_framed(const std::filesystem::path& folder) {
  const MetadataFile file{folder};
  const auto metadata = ust_metadata(file.text);
  return file.is_whole &&
         (!metadata || std::ranges::all_of(streams_in(folder), [&](const auto& stream) {
           return whole_size(*metadata, stream) == file_size(stream);
         }));
}

std::vector<CutFile> salvage(const std::filesystem::path& folder,
                             const std::filesystem::path& copy) {
  const MetadataFile file{folder};
  const auto metadata = ust_metadata(file.text);
  if (!metadata) {
    throw BadData{"its metadata is truncated or damaged"};
  }
  replace_file(copy / "metadata", file.text);
  std::vector<CutFile> cut;
  if (!file.is_whole) {
    cut.push_back({"metadata"});
  }
  for (const std::filesystem::path& stream : streams_in(folder)) {
    const std::filesystem::path target = copy / stream.filename();
    if (const std::uint64_t whole = whole_size(*metadata, stream); whole == file_size(stream)) {
      create_symlink(absolute(stream), target);
    } else {
      copy_whole_events(*metadata, stream, whole, target);
      cut.push_back({stream.filename(), is_empty(target)});
    }
  }
  return cut;
}

}  // namespace clrtap::recording
