#pragma once

#include <string>

#include "base/time.hpp"
#include "sources/ctf/metadata.hpp"

namespace clrtap::ctf {

/// A packet's header and context, which can be read before the rest is there, and rewritten.
class PacketHead {
 public:
  static constexpr std::size_t max_size = 256;

  /// `bytes` must outlive this object. Throws BadData.
  PacketHead(const Metadata& metadata, std::string_view bytes);

  [[nodiscard]] std::uint64_t get(std::string_view field) const;
  void set(std::string& packet, std::string_view field, std::uint64_t value) const;
  [[nodiscard]] std::uint64_t content_size() const { return get("content_size") / 8; }
  [[nodiscard]] std::uint64_t stream_id() const { return stream_id_; }
  [[nodiscard]] std::optional<std::uint64_t> stream_instance() const { return stream_instance_; }
  /// Where the events start.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool has_aligned_events() const { return stream_->header.aligned; }

 private:
  const StreamClass* stream_ = nullptr;
  std::uint64_t stream_id_ = 0;
  std::optional<std::uint64_t> stream_instance_;
  Record context_;
  std::size_t context_at_ = 0;
  std::size_t size_ = 0;
};

/// A valid packet, without padding, of the events from `from` to `until` on the packet's own clock.
/// If `packet` is truncated, the result ends with its last whole event at the latest.
///
/// All streams must be cut at the same two instants. If one began earlier than another, a reader
/// could pair the start of one pause with the end of a later one.
/// `discarded_before` is taken off the stream's count of lost events. Throws BadData.
std::string cut_packet(const Metadata& metadata, std::string packet, Nanos from, Nanos until,
                       std::uint64_t discarded_before);

}  // namespace clrtap::ctf
