#include <random>
#include <span>

#include "base/bytes.hpp"
#include "sources/eventpipe/event_stream.hpp"
#include "synthetic/nettrace.hpp"
#include "unit/catch.hpp"
#include "unit/fixtures.hpp"

namespace clrtap::eventpipe::stream_test {

using synthetic::Nettrace;
using synthetic::packed;
using Lines = std::vector<std::string>;

/// A stream, and a line for each event that it delivers.
struct Reader final : clr::EventSink {
  explicit Reader(Role role = Role::live, Nanos asked = 0, std::optional<Backlog> backlog = {})
      : stream{role, {.time = asked}, *this, health, backlog} {}

  void on_event(const clr::Event& event) override {
    times.push_back(event.origin.time);
    lines.push_back(std::visit(
        []<class Event>(const Event& payload) -> std::string {
          if constexpr (std::is_same_v<Event, clr::ExceptionNamed>) {
            return "named " + std::string{payload.type};
          } else if constexpr (std::is_same_v<Event, clr::ExceptionThrown>) {
            return "thrown " + std::string{payload.type};
          } else if constexpr (std::is_same_v<Event, clr::GcStart>) {
            return "start";
          }
          return std::is_same_v<Event, clr::GcEnd> ? "end" : "other";
        },
        event.payload));
  }
  void on_progress(clr::HostId /*host*/, Nanos /*time*/) override {}
  void read(const Nettrace& trace, Nanos now = minute) {
    REQUIRE(stream.consume(trace.bytes, now) == trace.bytes.size());
  }

  testing::RecordedHealth health;
  EventStream stream;
  Lines lines;
  std::vector<Nanos> times;
};

Nettrace::Event thrown(std::uint32_t sequence, Nanos time, std::string_view type = "E",
                       std::uint16_t flags = 0) {
  return {Nettrace::thrown, 1, sequence, time, Nettrace::throw_of(type, flags)};
}

TEST_CASE("a nettrace stream gives the same events in order, however its bytes arrive") {
  const auto form = GENERATE(Nettrace::compressed, Nettrace::uncompressed);
  const std::size_t step = GENERATE(1, 7, 100'000);
  Nettrace trace{0, form};
  trace.events({{Nettrace::gc_end, 2, 1, 30, packed(1, 0)}, thrown(1, 10, "Odd")})
      .block("StackBlock", "abc")
      .events({{Nettrace::gc_start, 1, 2, 20, packed(1, 0, 0, 0), true}})
      .sequence_point(40, 1, 2);
  trace.bytes += '\1';

  Reader reader;
  std::string input;
  for (std::size_t offset = 0; offset < trace.bytes.size(); offset += step) {
    input += trace.bytes.substr(offset, step);
    if (input.size() >= reader.stream.decoder().needed()) {
      input.erase(0, reader.stream.consume(input, minute));
    }
  }
  CHECK(reader.lines == Lines{"thrown Odd", "start", "end"});
  CHECK(reader.stream.decoder().has_ended());
  CHECK(reader.stream.header()->unix_start == 1'709'168'523'004 * millisecond);
  CHECK(reader.health.events == 3);
  CHECK(reader.health.gaps.empty());
}

TEST_CASE("events that the runtime dropped are counted from the sequence numbers") {
  Reader reader;
  reader.read(Nettrace{}
                  .events({thrown(3, 1), thrown(4, 2), thrown(10, 3)})
                  .sequence_point(4, 1, 9)  // Only a lower bound.
                  .sequence_point(5, 1, 110)
                  .events({thrown(111, 6), thrown(1, 7) /* A new thread with the same id. */})
                  .sequence_point(3 * second, 77, 1000));
  CHECK(reader.health.events_lost == 2 + 5 + 100 + 1000);
  CHECK(reader.health.gaps[Gap::diagnostics_overflow] == 2);

  Writer wrapping{.sequence = ~0U};
  CHECK(wrapping.on_event(0) == 0);
}

TEST_CASE("netperf gives its events, and a gap where one flush can have filled the app's buffer") {
  const auto flush_of = [](std::uint64_t threads, std::size_t events_each) {
    std::vector<Nettrace::Event> events;
    events.reserve(threads * events_each);
    for (std::size_t index = 0; index < threads * events_each; ++index) {
      events.push_back({Nettrace::thrown, index % threads, 0, 1, Nettrace::throw_of("E")});
    }
    return events;
  };
  Reader reader{Role::live, 0, Backlog{std::size_t{2} << 20U, 8}};
  Nettrace trace{0, Nettrace::netperf};
  // Each thread takes 100 KiB at first, and then 200.
  for (int flush = 0; flush < 10; ++flush) {
    trace.events(flush_of(15, 20));
  }
  const bool overflows = GENERATE(false, true);
  if (overflows) {
    trace.events(GENERATE_COPY(flush_of(20, 1), flush_of(7, 800)));
  }
  reader.read(trace);
  CHECK(reader.lines.size() >= 3000);
  CHECK(reader.lines.back() == "thrown E");
  CHECK(reader.health.gaps[Gap::diagnostics_overflow] == (overflows ? 1 : 0));
}

TEST_CASE("what is written while a long netperf flush is under way counts beside it") {
  const Nanos written = GENERATE(Nanos{50}, Nanos{150});
  const std::string payload(10'000, 0);
  Backlog backlog{std::size_t{2} << 20U, 8};
  std::array<Backlog::Share, 12> threads{};
  for (Backlog::Share& thread : threads) {
    CHECK_FALSE(backlog.on_event(thread, {.payload = payload, .flush = 1}, 10, 100));
  }
  bool is_full = false;
  for (Backlog::Share& thread : std::span{threads}.first(3)) {
    is_full = backlog.on_event(thread, {.payload = payload, .flush = 2}, written, 200);
  }
  CHECK(is_full == (written < 100));
}

TEST_CASE("after a full netperf buffer, a lone catch does not take an earlier throw's type") {
  Reader reader{Role::live, 0, Backlog{std::size_t{1} << 20U, 10}};
  const auto caught = [](Nanos time) {
    return Nettrace::Event{Nettrace::caught, 1, 0, time, Nettrace::any_catch()};
  };
  std::vector events{thrown(0, 1, "A"), caught(2)};
  for (std::uint64_t thread = 2; thread < 12; ++thread) {
    events.push_back({Nettrace::thrown, thread, 0, 3, Nettrace::throw_of("B")});
  }
  reader.read(Nettrace{0, Nettrace::netperf}.events(events).events({caught(4)}));
  CHECK(Lines(reader.lines.end() - 2, reader.lines.end()) == Lines{"named ", "other"});
}

TEST_CASE("a rethrow without an event gets its type only where that is certain") {
  const auto caught = [](std::uint32_t sequence) {
    return Nettrace::Event{Nettrace::caught, 1, sequence, sequence, Nettrace::any_catch()};
  };
  constexpr std::uint16_t nested = 2;
  Reader reader{Role::live};
  reader.read(Nettrace{}.events({thrown(1, 1, "A"), caught(2), caught(3), thrown(4, 4, "B", nested),
                                 caught(5), caught(6), thrown(7, 7, "C"), caught(8), caught(10)}));
  std::erase(reader.lines, "other");  // The catches.
  CHECK(reader.lines == Lines{"thrown A", "named A", "thrown B", "named ", "thrown C", "named "});
}

TEST_CASE("a peer cannot date its events outside its session") {
  Reader reader{Role::live, 100};
  reader.read(Nettrace{150}.events({thrown(1, 5), thrown(2, 170), thrown(3, never)}), 200);
  CHECK(reader.times == std::vector<Nanos>{100, 170, 200});

  Reader other_clock{Role::live, 100};
  const Nettrace header{minute};
  other_clock.read(header, 110);
  other_clock.stream.consume(
      Nettrace{minute}.events({thrown(1, minute + 50)}).bytes.substr(header.bytes.size()), 200);
  CHECK(other_clock.times == std::vector<Nanos>{160});
}

TEST_CASE("a stream past a limit is refused, with the cause") {
  Nettrace large;
  const std::size_t start = large.bytes.size();
  large.block("EventBlock", std::string(2 << 20, 0)).bytes.resize(start + 40);
  CHECK_THROWS_WITH(Reader{}.stream.consume(large.bytes, 0), containing("the limit is 1048576"));

  Nettrace crowded;
  for (std::uint64_t thread = 0; thread <= EventStream::live_limits.threads; ++thread) {
    crowded.sequence_point(0, thread, 0);
  }
  CHECK_THROWS_WITH(Reader{}.stream.consume(crowded.bytes, 0), containing("65536 threads"));
  CHECK_THROWS_WITH(Reader{}.stream.consume("Nettrace" + std::string(40, 0), 0),
                    containing("versions 4 and 5"));

  Reader reader;
  reader.read(Nettrace{}.events({{Nettrace::gc_start, 1, 1, 1, "short"}}));
  CHECK(reader.health.drops[Drop::malformed_event] == 1);
}

TEST_CASE("a splice counts each event once, wherever the cut falls between its two copies") {
  std::mt19937 random{6};
  for (int round = 0; round < 400; ++round) {
    const Nanos both_since = 100;
    const Nanos cut = 200 + (random() % 50);
    const bool new_first = round % 2 == 0;
    std::vector<Nettrace::Event> in_old;
    std::vector<Nettrace::Event> in_new;
    Lines expected;
    for (std::uint64_t thread = 1; thread <= 3; ++thread) {
      std::uint32_t old_count = 0;
      std::uint32_t new_count = 0;
      const auto step = [&, most = 2 + (random() % 90)] { return 1 + (random() % most); };
      for (Nanos first = step(); first < 400; first += step()) {
        const Nanos earlier = std::exchange(first, first + step());
        const std::string type = std::to_string(expected.size());
        expected.push_back("thrown " + type);
        if (earlier < 300) {
          in_old.push_back({Nettrace::thrown, thread, ++old_count, new_first ? first : earlier,
                            Nettrace::throw_of(type)});
        }
        // A thread that began to write as the new session started may have missed it.
        if (earlier >= both_since || (new_first && earlier >= 50)) {
          in_new.push_back({Nettrace::thrown, thread, ++new_count, new_first ? earlier : first,
                            Nettrace::throw_of(type)});
        }
      }
    }
    Reader outgoing;
    outgoing.stream.end_at(cut);
    outgoing.read(Nettrace{}.events(in_old));
    Reader incoming;
    incoming.stream.take_over({both_since, cut, new_first, outgoing.stream.writers()});
    incoming.read(Nettrace{}.events(in_new));

    Lines counted = outgoing.lines;
    counted.insert(counted.end(), incoming.lines.begin(), incoming.lines.end());
    std::ranges::sort(counted);
    std::ranges::sort(expected);
    REQUIRE(counted == expected);
  }
}

}  // namespace clrtap::eventpipe::stream_test
