#include "sources/recording/packet_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "sources/ctf/packet.hpp"

namespace clrtap::recording {

PacketFile::PacketFile(const ctf::Metadata& metadata, const std::filesystem::path& path)
    : metadata_{metadata}, file_{::open(path.c_str(), O_RDONLY | O_CLOEXEC)} {
  if (!file_) {
    throw_errno("cannot read " + path.string());
  }
  size_ = file_size(path);
}

/// A read error leaves `bytes` short, and so counts as damage like any other.
void PacketFile::read(std::uint64_t offset, std::uint64_t size, std::string& bytes) const {
  bytes.resize(std::min(size, size_ - offset));
  const auto count = ::pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  bytes.resize(count < 0 ? 0 : static_cast<std::size_t>(count));
}

std::uint64_t PacketFile::find_magic(std::uint64_t from) const {
  constexpr std::uint64_t block_size = 4096;
  const std::string_view magic{reinterpret_cast<const char*>(&ctf::packet_magic),
                               sizeof(ctf::packet_magic)};
  std::string block;
  for (; from < size_; from += block_size) {
    read(from, block_size + magic.size() - 1, block);
    if (const std::size_t found = block.find(magic); found != std::string::npos) {
      return from + found;
    }
  }
  return size_;
}

std::optional<ctf::PacketHead> PacketFile::find_head() {
  while (offset_ < size_) {
    read(offset_, ctf::PacketHead::max_size, head_bytes_);
    try {
      return ctf::PacketHead{metadata_, head_bytes_};
    } catch (const BadData&) {
      has_met_damage_ = true;
      offset_ = find_magic(search_from_);
      search_from_ = offset_ + 1;
    }
  }
  return std::nullopt;
}

std::optional<PacketFile::Identity> PacketFile::identify() {
  const auto head = find_head();
  if (!head) {
    return std::nullopt;
  }
  return Identity{head->stream_id(), head->stream_instance(), head->get("timestamp_begin")};
}

bool PacketFile::next(std::string& bytes) {
  has_met_damage_ = std::exchange(was_last_packet_cut_, false) || has_met_damage_;
  const auto head = find_head();
  if (!head) {
    return false;
  }
  read(offset_, head->content_size(), bytes);
  if (bytes.size() < head->size()) {
    has_met_damage_ = true;
    return false;
  }
  search_from_ = offset_ + bytes.size();
  const std::uint64_t padded_size = head->get("packet_size") / 8;
  was_last_packet_cut_ = bytes.size() < head->content_size() || padded_size > size_ - offset_;
  offset_ = was_last_packet_cut_ ? find_magic(search_from_) : offset_ + padded_size;
  head->set(bytes, "content_size", bytes.size() * 8);
  return true;
}

}  // namespace clrtap::recording
