#include "sources/lttng/live/trace_reader.hpp"

#include "base/archive.hpp"
#include "base/log.hpp"
#include "sources/ctf/packet.hpp"

namespace clrtap::lttng {
namespace {

std::uint32_t user_of(const ctf::Block& environment) {
  return environment.text("tracer_buffering_scheme") == "uid"
             ? static_cast<std::uint32_t>(environment.number("tracer_buffering_id"))
             : clr::Origin::unknown_user;
}

}  // namespace

std::size_t TraceReader::stream_named(const std::string& name) {
  const auto known = std::ranges::find(streams_, name, &Stream::name);
  if (known != streams_.end()) {
    return static_cast<std::size_t>(known - streams_.begin());
  }
  streams_.push_back({.name = name});
  return merge_.add_stream();
}

void TraceReader::restart_metadata() {
  metadata_ = {};
  bindings_.clear();
}

void TraceReader::bind(const ctf::EventClass& event_class) {
  const bool is_32_bit = metadata_.environment().text("architecture_bit_width") == "32";
  bindings_.resize(std::max(bindings_.size(), event_class.index + 1));
  bindings_[event_class.index].emplace(event_class, is_32_bit ? 4 : 8);
}

void TraceReader::deliver_heartbeat(Heartbeat heartbeat, const clr::Origin& origin,
                                    const ReadContext& context) const {
  heartbeat.user = origin.user;
  heartbeat.time = origin.time;
  heartbeat.missed_since += heartbeat.missed_since == 0 ? 0 : clock_offset_;
  if (context.on_heartbeat) {
    context.on_heartbeat(heartbeat);
  }
}

void TraceReader::add_packet(std::size_t stream_index, std::string_view bytes,
                             ReadContext& context) {
  // LTTng passes on a new stream's first packet even if the app has yet to describe the stream.
  // That packet has no events, only a header and a context.
  constexpr std::size_t empty_packet_size = 88;
  if (!metadata_.has_streams() && bytes.size() <= empty_packet_size) {
    std::uint64_t& next = streams_[stream_index].next_sequence_number;
    next = std::max<std::uint64_t>(next, 1);
    return;
  }
  ctf::Packet packet{metadata_, bytes};
  if (clock_offset_ == 0 && context.clock_offset) {
    clock_offset_ = context.clock_offset(metadata_.clock());
  }
  packet.shift_times(clock_offset_);
  Stream& stream = streams_[stream_index];
  if (packet.sequence_number < stream.next_sequence_number) {
    return;
  }

  const Nanos read_until = merge_.complete_until(stream_index);
  const std::uint64_t packets_lost = packet.sequence_number - stream.next_sequence_number;
  const std::uint64_t events_lost =
      saturating_sub(packet.events_discarded, stream.events_discarded);
  if (packets_lost > 0) {
    merge_.note_gap(read_until, packet.begin_time);
    context.health.on_gap(Gap::ring_overrun);
    log::warning("the relay overwrote data before it was read; lttng.ring_size sets its room");
  }
  if (events_lost > 0) {
    // The count is taken as the packet closes, so the loss may be anywhere up to its end.
    merge_.note_gap(read_until, packet.end_time);
    context.health.on_gap(Gap::buffer_overflow);
    log::warning("LTTng discarded events for want of room; lttng.buffer_size sets it");
  }
  if (packets_lost + events_lost > 0) {
    context.last_loss = std::max(context.last_loss, packet.end_time);
  }
  context.health.on_lost(events_lost, packets_lost);
  stream.next_sequence_number = packet.sequence_number + 1;
  stream.events_discarded += events_lost;
  stream.last_packet_end = packet.end_time;
  merge_.advance(stream_index, packet.end_time);

  clr::Event event;
  event.origin.process.host = context.host;
  event.origin.user = user_of(metadata_.environment());
  const Nanos overlap_end = context.incoming.end();
  const Nanos cut = context.outgoing.cut();
  std::uint64_t events = 0;
  const auto on_record = [&](const ctf::EventClass& event_class, Nanos time,
                             const ctf::Record& record) {
    const EventBinding& binding = binding_for(event_class);
    event.origin.time = time;
    ++events;
    if (!binding.is_used()) {
      if (binding.is_heartbeat()) {
        deliver_heartbeat(binding.read_heartbeat(record), event.origin, context);
      }
      return;
    }
    if (!binding.read(record, event, scratch_) || time > packet.end_time) {
      context.health.on_drop(Drop::malformed_event, 1);
    } else if (time >= cut) {
      context.outgoing.note(event);
      --events;
    } else if (time < overlap_end && !context.incoming.is_new(event.origin)) {
      --events;
    } else if (binding.is_ordered()) {
      merge_.push(stream_index, event);
    } else {
      context.sink.on_event(event);
    }
  };
  try {
    packet.for_each_event(on_record);
  } catch (const BadData&) {
    merge_.note_gap(read_until, packet.end_time);
    context.health.on_read(events, bytes.size());
    throw;
  }
  context.health.on_read(events, bytes.size());
}

void TraceReader::Stream::persist(Archive& archive) {
  archive.fields(1, name, next_sequence_number, events_discarded, last_packet_end);
}

void TraceReader::persist(Archive& archive) {
  archive.fields(1, streams_, merge_, clock_offset_);
  if (streams_.size() != merge_.stream_count()) {
    throw BadData{"a trace's streams and lanes differ"};
  }
}

}  // namespace clrtap::lttng
