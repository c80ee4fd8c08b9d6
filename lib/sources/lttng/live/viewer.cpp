#include "sources/lttng/live/viewer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace clrtap::lttng {
namespace {

using wire::bytes_of;
using wire::Command;
using wire::text_of;

/// The relay's sockets block, so requests must never outgrow what its kernel buffers hold.
constexpr std::size_t max_requests_in_flight = 512;
/// After this many packets of one stream, the other streams get a turn.
constexpr std::uint32_t packets_per_round = 32;
/// After a round of more bytes than this, or than a 32nd of a stream's ring, the next round starts
/// four times as soon, so that the ring is not overrun.
constexpr std::size_t busy_round_size = std::size_t{2} * 1024 * 1024;

[[noreturn]] void refuse(std::string_view request, std::uint32_t status) {
  constexpr std::uint32_t highest_status = 6;
  if (status == 0 || status > highest_status) {
    throw BadData{fmt::format("the reply to a request for {} has no valid status", request)};
  }
  throw RelayRefused{fmt::format("it refused a request for {} (status {})", request, status)};
}

}  // namespace

Viewer::Viewer(SessionReader& session, Timing timing) : session_{session}, timing_{timing} {
  unsent_.push_back({Command::connect, nullptr, wire::hello()});
}

void Viewer::send(Command command, Stream* stream, std::string_view body) {
  unsent_.push_back({command, stream, wire::request(command, body)});
  if (command == Command::attach_session || command == Command::get_new_streams) {
    unsent_.back().bytes += wire::request_end_of_streams();
  }
}

std::string Viewer::take_output() {
  std::string output;
  while (!unsent_.empty() && sent_.size() < max_requests_in_flight) {
    output += unsent_.front().bytes;
    sent_.push_back(std::move(unsent_.front()));
    unsent_.pop_front();
  }
  return output;
}

bool Viewer::has(std::string_view input, std::size_t size) {
  needed_ = size;
  return input.size() >= size;
}

std::size_t Viewer::consume(std::string_view input, Nanos now) {
  now_ = now;
  std::size_t consumed = 0;
  while (!sent_.empty()) {
    const std::size_t size = on_reply(sent_.front(), input.substr(consumed));
    if (size == 0) {
      return consumed;
    }
    consumed += size;
    if (!is_in_stream_list_ && sessions_left_.value_or(0) == 0) {
      sessions_left_.reset();
      sent_.pop_front();
    }
  }
  if (consumed < input.size()) {
    throw BadData{"the relay sent more than was asked for"};
  }
  needed_ = 0;
  if (unsent_.empty()) {
    end_round();
  }
  return consumed;
}

std::size_t Viewer::on_reply(const Request& request, std::string_view input) {
  switch (request.command) {
    case Command::connect:
      return on_connected(input);
    case Command::create_session:
      if (!has(input, sizeof(wire::U32))) {
        return 0;
      }
      if (const auto status = load<wire::U32>(input.data()); status != wire::ok) {
        refuse("a viewer session", status);
      }
      return sizeof(wire::U32);
    case Command::list_sessions:
      return on_sessions(input);
    case Command::attach_session:
    case Command::get_new_streams:
      return is_in_stream_list_ ? on_listed_stream(input) : on_stream_list(input);
    case Command::get_next_index:
      return on_index(*request.stream, input);
    case Command::get_metadata:
      return on_metadata(*request.stream, input);
    case Command::get_packet:
      break;
  }
  return on_packet(*request.stream, input);
}

std::size_t Viewer::on_connected(std::string_view input) {
  if (!has(input, sizeof(wire::Connect))) {
    return 0;
  }
  const auto reply = load<wire::Connect>(input.data());
  if (reply.major != wire::major_version || reply.minor < wire::minor_version) {
    throw BadData{"the peer does not speak LTTng's live protocol 2.4"};
  }
  send(Command::create_session);
  send(Command::list_sessions);
  return sizeof(reply);
}

std::size_t Viewer::on_sessions(std::string_view input) {
  const std::size_t size = sessions_left_ ? sizeof(wire::Session) : sizeof(wire::U32);
  if (!has(input, size)) {
    return 0;
  }
  if (!sessions_left_) {
    sessions_left_ = wire::session_count(input.data());
  } else {
    --*sessions_left_;
    const auto listed = load<wire::Session>(input.data());
    const std::string& host = session_.context().remote_host;
    if (text_of(listed.name) == session_.name() && (host.empty() || text_of(listed.host) == host)) {
      session_id_ = listed.id;
    }
  }
  if (*sessions_left_ == 0) {
    if (!session_id_) {
      throw SessionEnded{"the relay does not have the session"};
    }
    send(Command::attach_session, nullptr, bytes_of(wire::Attach{*session_id_, 0, 1}));
  }
  return size;
}

std::size_t Viewer::on_stream_list(std::string_view input) {
  if (!has(input, sizeof(wire::StreamList))) {
    return 0;
  }
  const auto list = load<wire::StreamList>(input.data());
  if (list.count > max_streams) {
    throw BadData{"the relay announces too many streams"};
  }
  constexpr std::uint32_t highest_ending = 4;
  if (list.status == wire::ok) {
    attached_ = true;
  } else if (list.status == 0 || list.status > highest_ending) {
    refuse("the session's streams", list.status);
  } else if (!attached_ && list.status == wire::attach_already) {
    throw RelayRefused{"another viewer is attached to the session"};
  } else if (!attached_) {
    throw SessionEnded{"the relay has closed the session"};
  } else if (list.status != wire::streams_none_new) {
    hung_up_ = true;  // What its streams still hold is read first.
  }
  is_in_stream_list_ = true;
  return sizeof(list);
}

std::size_t Viewer::on_listed_stream(std::string_view input) {
  if (!has(input, sizeof(wire::StreamList))) {
    return 0;
  }
  if (wire::is_end_of_streams(input.data())) {
    is_in_stream_list_ = false;
    return sizeof(wire::StreamList);
  }
  if (!has(input, sizeof(wire::Stream))) {
    return 0;
  }
  add_stream(load<wire::Stream>(input.data()));
  return sizeof(wire::Stream);
}

void Viewer::add_stream(const wire::Stream& announced) {
  TraceReader& trace = session_.trace_at(text_of(announced.path));
  if (streams_.size() + metadata_streams_.size() >= max_streams ||
      trace.stream_count() > SessionReader::max_streams_per_trace) {
    throw BadData{"the session has too many streams"};
  }
  if (announced.is_metadata != 0) {
    trace.restart_metadata();
    metadata_streams_[announced.trace] = announced.id;
    return;
  }
  streams_.push_back({.id = announced.id,
                      .trace_id = announced.trace,
                      .trace = &trace,
                      .index = trace.stream_named(text_of(announced.name)),
                      .last_progress = now_,
                      .packets_left = packets_per_round});
  ask_for_index(streams_.back());
}

void Viewer::start_round() {
  bytes_this_round_ = 0;
  more_waiting_ = false;
  // The relay tells of a new user's streams only if asked.
  send(Command::get_new_streams, nullptr, bytes_of(wire::U64{session_id_.value_or(0)}));
  for (Stream& stream : streams_) {
    stream.packets_left = packets_per_round;
    ask_for_index(stream);
  }
}

void Viewer::ask_for_index(Stream& stream) {
  if (stream.closed) {
    return;
  }
  if (stream.packets_left == 0) {
    more_waiting_ = true;
  } else if (!stream.trace->merge().has_room(stream.index)) {
    stream.last_progress = now_;  // This stream waits for the others; it has not stalled.
    stream.held_back = true;
  } else {
    send(Command::get_next_index, &stream, bytes_of(wire::U64{stream.id}));
  }
}

void Viewer::note_progress(Stream& stream, bool advanced) {
  if (advanced && !stream.trace->merge().has_awaited_stream()) {
    // Every stream had stalled, so the cause was a common one, and the others will resume too.
    for (Stream& sibling : streams_) {
      if (sibling.trace == stream.trace) {
        sibling.last_progress = now_;
        sibling.trace->merge().set_stalled(sibling.index, false);
      }
    }
  }
  if (advanced) {
    stream.last_progress = now_;
  }
  stream.stalled = elapsed(stream.last_progress, now_) > timing_.stall_timeout;
  stream.trace->merge().set_stalled(stream.index, stream.stalled);
}

std::size_t Viewer::on_index(Stream& stream, std::string_view input) {
  if (!has(input, sizeof(wire::Index))) {
    return 0;
  }
  const auto index = load<wire::Index>(input.data());
  TimeMerge& merge = stream.trace->merge();
  const Nanos end_time = index.end_time + stream.trace->clock_offset();
  if (index.status == wire::index_retry) {
    note_progress(stream, false);
  } else if (index.status == wire::index_inactive) {
    // The relay repeats its last beacon, so only a newer one is a sign of life.
    note_progress(stream, end_time > merge.complete_until(stream.index));
    merge.advance(stream.index, end_time);
  } else if (index.status == wire::index_hung_up) {
    stream.closed = true;
    stream.stalled = false;
    merge.close(stream.index);
  } else if (index.status != wire::ok) {
    refuse("an index", index.status);
  } else {
    note_progress(stream, true);
    if (!stream.trace->has_read(stream.index, end_time)) {
      ask_for_packet(stream, index);
    }
    ask_for_index(stream);
  }
  return sizeof(index);
}

void Viewer::ask_for_packet(Stream& stream, const wire::Index& index) {
  const std::uint64_t size = index.content_bits / 8;  // Without the padding to a page.
  if (size > max_packet_size) {
    throw BadData{"the relay announces a packet of more than 16 MiB"};
  }
  const auto metadata = metadata_streams_.find(stream.trace_id);
  if ((index.flags & wire::flag_new_metadata) != 0 && metadata != metadata_streams_.end()) {
    send(Command::get_metadata, &stream, bytes_of(wire::U64{metadata->second}));
  }
  --stream.packets_left;
  send(Command::get_packet, &stream,
       bytes_of(wire::GetPacket{stream.id, index.offset, static_cast<std::uint32_t>(size)}));
}

std::size_t Viewer::on_metadata(Stream& stream, std::string_view input) {
  if (!has(input, sizeof(wire::MetadataHeader))) {
    return 0;
  }
  const auto header = load<wire::MetadataHeader>(input.data());
  if (header.status == wire::metadata_none_new) {
    return sizeof(header);
  }
  if (header.status != wire::ok) {
    refuse("metadata", header.status);
  }
  if (header.size > std::min(ctf::Metadata::max_size, max_metadata_size - metadata_size_)) {
    throw BadData{"the relay announces too much metadata"};
  }
  if (!has(input, sizeof(header) + header.size)) {
    return 0;
  }
  metadata_size_ += header.size;
  stream.trace->add_metadata(input.substr(sizeof(header), header.size));
  return sizeof(header) + header.size;
}

std::size_t Viewer::on_packet(Stream& stream, std::string_view input) {
  if (!has(input, sizeof(wire::PacketHeader))) {
    return 0;
  }
  const auto header = load<wire::PacketHeader>(input.data());
  if (header.status != wire::ok) {
    refuse("a packet", header.status);
  }
  if (header.size > max_packet_size) {
    throw BadData{"the relay sends a packet of more than 16 MiB"};
  }
  if (!has(input, sizeof(header) + header.size)) {
    return 0;
  }
  bytes_this_round_ += header.size;
  stream.trace->add_packet(stream.index, input.substr(sizeof(header), header.size),
                           session_.context());
  if (!stream.trace->merge().has_room(stream.index)) {
    stream.trace->merge().release(session_.context().sink);
  }
  return sizeof(header) + header.size;
}

void Viewer::end_round() {
  session_.release(saturating_sub(now_, 2 * timing_.live_timer));
  stalled_ = false;
  for (Stream& stream : streams_) {
    stalled_ = stalled_ || stream.stalled;
    if (std::exchange(stream.held_back, false) && stream.trace->merge().has_room(stream.index)) {
      more_waiting_ = true;
    }
  }
  if (hung_up_ && bytes_this_round_ == 0 && !more_waiting_ &&
      std::ranges::all_of(streams_, [](const Stream& one) { return one.closed || one.stalled; })) {
    throw SessionEnded{"the relay has closed the session"};
  }
}

Nanos Viewer::rest() const {
  if (more_waiting_) {
    return 0;
  }
  const std::uint64_t ring = session_.context().ring_size;
  const bool is_busy =
      bytes_this_round_ > busy_round_size || (ring != 0 && bytes_this_round_ > ring / 32);
  return is_busy || hung_up_ ? timing_.live_timer / 4 : timing_.live_timer;
}

}  // namespace clrtap::lttng
