#include "synthetic/live.hpp"
#include "unit/catch.hpp"

namespace clrtap::synthetic::viewing {

constexpr Nanos ms = millisecond;

Record at(Nanos time, Record::Class id) { return {.id = id, .time = time, .number = 3}; }

TEST_CASE_METHOD(Live, "unordered events count at once, and pairs wait, but not for ever") {
  Relay relay{
      .streams = {
          {.packets =
               {{0, 50 * ms, 0, 0, {at(10 * ms, Record::caught), at(20 * ms, Record::start)}}}},
          {.packets = {{0, ms}}}}};
  relay.all_arrive();
  read_all(relay);
  CHECK(value("exceptions") == 1);
  CHECK(value("gc.collections", {"gen0"}) == 0);
  CHECK_FALSE(viewer->has_stalled_stream());

  now += stall_timeout + 1;
  relay.streams[0].beacon = now;
  read_all(relay);
  CHECK(value("gc.collections", {"gen0"}) == 1);
  CHECK(viewer->has_stalled_stream());

  relay.streams[1].beacon = now;
  read_all(relay);
  CHECK_FALSE(viewer->has_stalled_stream());
}

TEST_CASE_METHOD(Live, "losses are counted, and no pause is paired across one") {
  const bool overwritten = GENERATE(false, true);
  const std::uint64_t skipped = overwritten ? 4 : 0;
  const std::uint64_t discarded = overwritten ? 0 : 9;
  // The pause is all in the first stream, but its thread may have been in the second meanwhile.
  Relay relay{
      .streams = {{.packets = {{0,
                                99 * ms,
                                0,
                                0,
                                {at(10 * ms, Record::suspend), at(60 * ms, Record::restart),
                                 at(80 * ms, Record::suspend), at(83 * ms, Record::restart)}}}},
                  {.packets = {{0, 20 * ms},
                               {30 * ms, 40 * ms, 1 + skipped, discarded},
                               {40 * ms, 99 * ms, 2 + skipped, discarded}}}}};
  relay.all_arrive();
  read_all(relay);
  CHECK(value("gc.pause_seconds") == 0.003);
  CHECK(health.packets_lost == skipped);
  CHECK(health.events_lost == discarded);
  CHECK(health.gaps ==
        decltype(health.gaps){{overwritten ? Gap::ring_overrun : Gap::buffer_overflow, 1}});
}

TEST_CASE_METHOD(Live, "a stream far ahead of another is read no further than a bound") {
  Relay relay{.streams = {{}, {.packets = {{0, 1}}}}};
  for (std::uint64_t number = 0; number < 30; ++number) {
    const Nanos time = (number + 1) * ms;
    relay.streams[0].packets.push_back(
        {time, time, number, 0, std::vector<Record>(1000, at(time, Record::restart))});
  }
  relay.all_arrive();
  read_all(relay);
  CHECK(health.events <= lttng::TimeMerge::max_queued_per_stream + 2000);
  relay.streams[1].beacon = second;
  read_all(relay);
  CHECK(health.events == 30'000);
}

TEST_CASE_METHOD(Live, "a stream's empty first packet may come before its metadata") {
  lttng::TraceReader& trace = session->trace_at("ust/");
  const std::size_t stream = trace.stream_named("0");
  trace.add_packet(stream, packet_bytes({0, ms}), session->context());
  trace.add_metadata(metadata_stream(metadata_text()));
  trace.add_packet(stream, packet_bytes({ms, 3 * ms, 1, 0, {at(2 * ms, Record::caught)}}),
                   session->context());
  CHECK(value("exceptions") == 1);
  CHECK(health.gaps.empty());
}

TEST_CASE_METHOD(Live, "streams beyond the relay's own count are read like the others") {
  const Relay::Stream one_catch{.packets = {{0, 2 * ms, 0, 0, {at(ms, Record::caught)}}}};
  Relay relay{.streams = {one_catch, one_catch, one_catch}, .uncounted_streams = GENERATE(1U, 3U)};
  relay.all_arrive();
  const std::size_t bytes_at_a_time = GENERATE(as<std::size_t>{}, 1, 4371, 1'000'000);
  for (int rounds = 0; rounds < 2;) {
    rounds += exchange(relay, bytes_at_a_time) ? 1 : 0;
  }
  CHECK(value("exceptions") == 3);
  CHECK(health.gaps.empty());
}

TEST_CASE("huge lengths are refused before their bytes are waited for") {
  namespace wire = lttng::wire;
  Relay relay{.streams = {{.packets = {{0, 1}}}}};
  relay.all_arrive();
  Writer forged;
  const int honest_exchanges = GENERATE(1, 2, 3, 4);
  if (honest_exchanges == 1) {
    forged.put(wire::U32{wire::ok}, wire::U32{~0U});
  } else if (honest_exchanges == 2) {
    forged.put(wire::StreamList{wire::ok, ~0U});
  } else if (honest_exchanges == 3) {
    forged.put(wire::Index{.content_bits = ~0ULL, .end_time = 5, .status = wire::ok});
  } else {
    forged.put(wire::MetadataHeader{~0ULL, wire::ok});
  }
  Live live;
  for (int exchange = 0; exchange < honest_exchanges; ++exchange) {
    live.exchange(relay);
  }
  live.viewer->take_output();
  CHECK_THROWS_AS(live.viewer->consume(forged.bytes, 0), BadData);
}

}  // namespace clrtap::synthetic::viewing
