#include "sources/ctf/packet_cut.hpp"

#include <algorithm>
#include <ranges>

#include "sources/ctf/packet.hpp"

namespace clrtap::ctf {
namespace {

/// Appends the time of each whole event to `times`. False if the packet is cut short or damaged.
bool read_event_times(const Metadata& metadata, std::string_view packet,
                      std::vector<Nanos>& times) {
  try {
    Packet{metadata, packet}.for_each_event(
        [&](const auto& /*type*/, Nanos time, const auto& /*record*/) { times.push_back(time); });
    return true;
  } catch (const BadData&) {
    return false;
  }
}

/// Where the first `count` events end: the shortest content that still holds them.
std::size_t end_of_events(const Metadata& metadata, const PacketHead& head, std::string packet,
                          std::size_t count) {
  std::vector<Nanos> times;
  return *std::ranges::partition_point(std::views::iota(head.size(), packet.size() + 1),
                                       [&](std::size_t size) {
                                         head.set(packet, "content_size", size * 8);
                                         times.clear();
                                         read_event_times(metadata, packet, times);
                                         return times.size() < count;
                                       });
}

}  // namespace

PacketHead::PacketHead(const Metadata& metadata, std::string_view bytes) {
  const Layout& header = metadata.packet_header();
  context_at_ = header.read(bytes, 0, context_);
  const bool has_magic = context_.integer(header.find("magic")) == packet_magic;
  stream_id_ = context_.integer(header.find("stream_id"));
  if (const Place instance = header.find("stream_instance_id");
      instance.kind == Place::Kind::integer) {
    stream_instance_ = context_.integer(instance);
  }
  stream_ = &metadata.stream_class(stream_id_);
  size_ = stream_->packet_context.read(bytes, context_at_, context_);
  if (!has_magic || content_size() < size_ || content_size() > get("packet_size") / 8) {
    throw BadData{"a packet's header is damaged"};
  }
}

std::uint64_t PacketHead::get(std::string_view field) const {
  return context_.integer(stream_->packet_context.find(field));
}

void PacketHead::set(std::string& packet, std::string_view field, std::uint64_t value) const {
  const Place place = stream_->packet_context.find(field);
  // Only the first run lies at a fixed offset, and LTTng's context is one run.
  if (place.run != 0 || context_at_ + place.offset + place.size > packet.size()) {
    throw BadData{"a packet's context is not one of LTTng's"};
  }
  std::memcpy(&packet[context_at_ + place.offset], &value, place.size);
}

std::string cut_packet(const Metadata& metadata, std::string packet, Nanos from, Nanos until,
                       std::uint64_t discarded_before) {
  const std::string original_head = packet.substr(0, PacketHead::max_size);
  const PacketHead head{metadata, original_head};
  packet.resize(std::min<std::size_t>(packet.size(), head.content_size()));
  head.set(packet, "content_size", packet.size() * 8);

  std::vector<Nanos> times;
  const bool is_whole = read_event_times(metadata, packet, times);
  const auto kept =
      static_cast<std::size_t>(std::ranges::upper_bound(times, until) - times.begin());
  if (kept < times.size() || !is_whole) {
    packet.resize(end_of_events(metadata, head, packet, kept));
  }
  auto dropped = static_cast<std::size_t>(std::ranges::lower_bound(times, from) - times.begin());
  for (dropped = std::min(dropped, kept); dropped > 0; --dropped) {
    const std::size_t bytes = end_of_events(metadata, head, packet, dropped) - head.size();
    // Alignment counts from the start of the packet, so the rest may only move by whole words.
    if (!head.has_aligned_events() || bytes % sizeof(std::uint64_t) == 0) {
      packet.erase(head.size(), bytes);
      // An event's header has only the low bits of its time, which count on from the one before.
      head.set(packet, "timestamp_begin", times[dropped - 1]);
      break;
    }
  }
  head.set(packet, "content_size", packet.size() * 8);
  head.set(packet, "packet_size", packet.size() * 8);
  head.set(packet, "events_discarded",
           saturating_sub(head.get("events_discarded"), discarded_before));
  return packet;
}

}  // namespace clrtap::ctf
