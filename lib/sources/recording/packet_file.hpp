#pragma once

#include <optional>
#include <string>

#include "base/files.hpp"
#include "sources/ctf/packet_cut.hpp"

namespace clrtap::recording {

/// Reads the packets of one stream file. After damage, it skips to the next valid packet.
class PacketFile {
 public:
  /// What the first valid packet says about the file.
  struct Identity {
    std::uint64_t stream_class = 0;
    std::optional<std::uint64_t> instance;  // The CPU. LTTng before 2.8 does not give it.
    std::uint64_t begin_time = 0;
  };

  /// Throws std::system_error if the file cannot be opened.
  PacketFile(const ctf::Metadata& metadata, const std::filesystem::path& path);

  /// Returns nullopt if the file has no valid packet.
  std::optional<Identity> identify();
  /// Puts the next packet into `bytes`, or as much of it as the file has. False at the end.
  bool next(std::string& bytes);
  /// Whether the last call of next() passed damaged or missing bytes on its way to a packet or to
  /// the end of the file. Clears the flag.
  bool take_damage() { return std::exchange(has_met_damage_, false); }

 private:
  /// Moves to the next valid header. The result may be used until the next call.
  std::optional<ctf::PacketHead> find_head();
  [[nodiscard]] std::uint64_t find_magic(std::uint64_t from) const;
  void read(std::uint64_t offset, std::uint64_t size, std::string& bytes) const;

  const ctf::Metadata& metadata_;
  FileDescriptor file_;
  std::uint64_t size_ = 0;
  std::uint64_t offset_ = 0;
  /// The end of the last packet's events. Its padded size may be what is damaged, so a search for
  /// the next packet starts here and not at `offset_`.
  std::uint64_t search_from_ = 0;
  std::string head_bytes_;
  bool has_met_damage_ = false;
  bool was_last_packet_cut_ = false;
};

}  // namespace clrtap::recording
