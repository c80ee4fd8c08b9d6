#include "recording/salvage.hpp"

#include <algorithm>
#include <fstream>
#include <ranges>

#include "ctf/packet.hpp"
#include "recording/metadata_file.hpp"
#include "support/files.hpp"

namespace clrtap::recording {
namespace {

/// More than a packet's header and context take.
constexpr std::size_t head_size = 256;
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

/// The two sizes in a packet's context, which counts them in bits.
struct PacketSizes {
  std::size_t content_at = 0;
  std::size_t padded_at = 0;
  std::size_t width = 0;
  std::size_t first_event = 0;
  std::uint64_t content = 0;
  std::uint64_t padded = 0;

  /// Nothing if `packet` does not start with a whole header and context.
  static std::optional<PacketSizes> of(const ctf::Metadata& metadata, std::string_view packet) {
    try {
      ctf::Record record;
      const ctf::Layout& header = metadata.packet_header();
      const std::size_t start = header.read(packet, 0, record);
      const bool has_magic = record.integer(header.find("magic")) == 0xC1FC1FC1;
      const ctf::Layout& context =
          metadata.stream_class(record.integer(header.find("stream_id"))).packet_context;
      const std::size_t end = context.read(packet, start, record);
      const ctf::Place content = context.find("content_size");
      const ctf::Place padded = context.find("packet_size");
      const PacketSizes sizes{
          start + content.offset,      start + padded.offset,     content.size, end,
          record.integer(content) / 8, record.integer(padded) / 8};
      const bool has_times = record.integer(context.find("timestamp_begin")) < max_time &&
                             record.integer(context.find("timestamp_end")) < max_time;
      const bool in_bytes = (record.integer(content) | record.integer(padded)) % 8 == 0;
      const bool is_sound = has_magic && in_bytes && has_times && content.size == padded.size &&
                            end <= sizes.content && sizes.content <= sizes.padded;
      return is_sound ? std::optional{sizes} : std::nullopt;
    } catch (const BadData&) {
      return std::nullopt;
    }
  }

  void set_both(std::string& packet, std::uint64_t bytes) const {
    const std::uint64_t bits = bytes * 8;
    std::memcpy(&packet[content_at], &bits, width);
    std::memcpy(&packet[padded_at], &bits, width);
  }
};

/// Makes the start of a packet a whole one, which ends with its last whole event.
void close_packet(const ctf::Metadata& metadata, const PacketSizes& sizes, std::string& packet) {
  const auto events_within = [&](std::size_t size) {
    sizes.set_both(packet, size);
    std::size_t events = 0;
    try {
      ctf::Packet{metadata, packet}.for_each_event([&](const auto&...) { ++events; });
      return events;
    } catch (const BadData&) {
      return events;
    }
  };
  const std::size_t whole_events = events_within(packet.size());
  const auto ends = std::views::iota(sizes.first_event, packet.size() + 1);
  const std::size_t end = *std::ranges::partition_point(
      ends, [&](std::size_t size) { return events_within(size) < whole_events; });
  sizes.set_both(packet, end);
  packet.resize(end);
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
  while ((sizes = PacketSizes::of(metadata, read_part(file, whole, head_size))) &&
         sizes->padded <= size - whole) {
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
  if (const auto sizes = PacketSizes::of(metadata, read_part(file, whole, head_size))) {
    std::string packet = read_part(file, whole, std::min(sizes->content, max_cut_packet));
    close_packet(metadata, *sizes, packet);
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
