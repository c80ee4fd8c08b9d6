#pragma once

#include <algorithm>
#include <random>

#include "base/bytes.hpp"
#include "sources/lttng/relay/viewer_wire.hpp"
#include "synthetic/trace.hpp"

namespace clrtap::synthetic {

/// Answers the live protocol for one session with one trace, from memory.
struct Relay {
  struct Stream {
    std::vector<Packet> packets;
    std::size_t arrived = 0;  // How many of them the relay has so far.
    Nanos beacon = 0;
    std::size_t next = 0;
  };
  static constexpr std::string_view session_name = "session";
  static constexpr std::uint64_t session_id = 5;

  Dialect dialect;
  std::vector<Stream> streams;
  bool sent_metadata = false;
  /// Streams that appear after the relay has counted them, and that it sends all the same.
  std::uint32_t uncounted_streams = 0;

  void all_arrive() {
    for (Stream& stream : streams) {
      stream.arrived = stream.packets.size();
    }
  }

  std::string answer(std::string_view requests) {
    Writer out;
    while (!requests.empty()) {
      const auto header = load<lttng::wire::Header>(requests.data());
      reply(static_cast<lttng::wire::Command>(header.command.value()),
            requests.data() + sizeof(header), out);
      requests.remove_prefix(sizeof(header) + header.size);
    }
    return out.bytes;
  }

 private:
  void reply(lttng::wire::Command command, const char* body, Writer& out) {
    namespace wire = lttng::wire;
    using enum wire::Command;
    if (command == connect) {
      out.put(wire::Connect{1, 2, 13, 0});
    } else if (command == create_session) {
      out.put(wire::U32{wire::ok});
    } else if (command == list_sessions) {
      wire::Session listed{.id = session_id};
      std::ranges::copy(session_name, listed.name.begin());
      out.put(wire::U32{2}, wire::Session{.id = 4}, listed);
    } else if (command == attach_session) {
      attach(out);
    } else if (command == get_new_streams) {
      const bool is_known = load<wire::U64>(body) == session_id;
      out.put(wire::StreamList{is_known ? wire::ok : wire::streams_error, 0});
    } else if (command == get_next_index) {
      out.put(next_index(streams.at(load<wire::U64>(body))));
    } else if (command == get_metadata) {
      const std::string bytes = sent_metadata ? "" : metadata_stream(metadata_text(dialect));
      out.put(
          wire::MetadataHeader{bytes.size(), bytes.empty() ? wire::metadata_none_new : wire::ok});
      out.bytes += bytes;
      sent_metadata = true;
    } else {
      const auto request = load<wire::GetPacket>(body);
      out.put(wire::PacketHeader{wire::ok, request.size, 0});
      out.bytes += packet_bytes(streams.at(request.stream).packets.at(request.offset), dialect);
    }
  }

  void attach(Writer& out) {
    const auto count = static_cast<std::uint32_t>(streams.size() + 1);
    out.put(lttng::wire::StreamList{lttng::wire::ok, count - uncounted_streams});
    for (std::size_t id = 0; id <= streams.size(); ++id) {
      lttng::wire::Stream announced{
          .id = id, .trace = 1, .is_metadata = id == streams.size() ? 1U : 0U};
      std::ranges::copy(std::string_view{"host/session/ust/uid/7/64-bit"}, announced.path.begin());
      std::ranges::copy(fmt::format("clr_{}", id), announced.name.begin());
      out.put(announced);
    }
    for (Stream& stream : streams) {
      stream.next = 0;
    }
    sent_metadata = false;
  }

  lttng::wire::Index next_index(Stream& stream) const {
    namespace wire = lttng::wire;
    if (stream.next == stream.arrived) {
      return {.end_time = stream.beacon,
              .status = stream.beacon == 0 ? wire::index_retry : wire::index_inactive};
    }
    const Packet& packet = stream.packets.at(stream.next);
    return {.offset = stream.next++,
            .content_bits = packet_bytes(packet, dialect).size() * 8,
            .end_time = packet.end,
            .status = wire::ok,
            .flags = sent_metadata ? 0 : wire::flag_new_metadata};
  }
};

/// Collections, exceptions and allocations of three processes, in time order.
inline std::vector<Record> random_records(std::mt19937& random, std::size_t steps) {
  std::vector<Record> records;
  std::array<std::uint32_t, 3> collections{};
  Nanos time = second;
  for (std::size_t step = 0; step < steps; ++step) {
    const std::uint32_t pid = random() % collections.size();
    const auto add = [&](Record::Class id, std::uint32_t number, std::string text = {}) {
      time += 1000 + (random() % (random() % 200 == 0 ? 9 * second : millisecond));
      records.push_back({id, time, pid + 1, 1, number, std::move(text)});
    };
    if (step % 3 == 0) {
      const std::uint32_t number = ++collections.at(pid);
      for (const auto id :
           {Record::suspend, Record::start, Record::end, Record::heap_stats, Record::restart}) {
        add(id, number);
      }
    } else {
      add(step % 3 == 1 ? Record::caught : Record::tick, random() % 200'000,
          std::string(random() % 9, 'n'));
    }
  }
  return records;
}

/// Deals the records to streams and packets at random, as threads move between CPUs.
inline std::vector<Relay::Stream> deal(const std::vector<Record>& records, std::mt19937& random,
                                       std::size_t stream_count) {
  std::vector<Relay::Stream> streams(stream_count, {.packets = {Packet{}}});
  for (const Record& record : records) {
    auto& packets = streams.at(random() % stream_count).packets;
    packets.back().records.push_back(record);
    if (random() % 8 == 0) {
      packets.back().end = record.time;
      packets.push_back({.begin = record.time, .sequence_number = packets.size()});
    }
  }
  for (Relay::Stream& stream : streams) {
    stream.packets.back().end = records.back().time + second;
  }
  return streams;
}

}  // namespace clrtap::synthetic
