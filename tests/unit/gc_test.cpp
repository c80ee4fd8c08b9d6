// Most cases are faults that users have reported against other tools.

#include <numeric>

#include "unit/catch.hpp"
#include "unit/fixtures.hpp"

namespace clrtap::testing::gc {

constexpr Nanos ms = millisecond;
constexpr std::uint32_t for_gc = 1;
constexpr std::uint32_t background = 1;
constexpr std::uint32_t foreground = 2;

struct App : Table {
  void suspend(Nanos begin, Nanos end, std::uint32_t reason = for_gc, std::uint32_t thread = 1) {
    send(begin, clr::SuspendBegin{{}, reason}, thread);
    send(end, clr::SuspendEnd{}, thread);
  }
  void collect(std::uint32_t number, std::uint32_t generation, Nanos begin, Nanos length,
               std::uint32_t kind = 0, std::uint32_t reason = 0) {
    suspend(begin, begin + 1);
    send(begin + 2, clr::GcStart{{}, number, generation, reason, kind}, 7);
    send(begin + length - 1, clr::GcEnd{{}, number, generation}, 8);
    send(begin + length, clr::RestartEnd{});
  }
  std::array<double, 3> collections() {
    const auto of = [&](const char* generation) { return value("gc.collections", {generation}); };
    return {of("gen0"), of("gen1"), of("gen2")};
  }
  double paused(const char* generation) { return value("gc.pause_by_generation", {generation}); }
  std::uint64_t pauses() {
    const auto buckets = sample("gc.pause").buckets;
    return std::accumulate(buckets.begin(), buckets.end(), std::uint64_t{0});
  }
};

TEST_CASE_METHOD(App, "counts by generation are exclusive") {
  for (std::uint32_t generation = 0; generation < 3; ++generation) {
    collect(generation + 1, generation, (generation + 1) * second, ms);
  }
  CHECK(collections() == std::array{1.0, 1.0, 1.0});
}

TEST_CASE_METHOD(App, "a sampler's suspension that overlaps the GC's leaves both exact") {
  suspend(10 * ms, 11 * ms, 0, 2);
  send(12 * ms, clr::SuspendBegin{{}, for_gc});
  send(13 * ms, clr::RestartEnd{}, 2);
  send(14 * ms, clr::SuspendEnd{});
  send(15 * ms, clr::GcStart{{}, 1, 1, 0, 0});
  send(16 * ms, clr::SuspendBegin{{}, 0}, 2);
  send(19 * ms, clr::GcEnd{{}, 1, 1});
  send(20 * ms, clr::RestartEnd{});
  CHECK(pauses() == 1);
  CHECK(paused("gen1") == Approx(0.008));
  CHECK(value("gc.time_to_suspend") == Approx(0.002));
  CHECK(value("suspension_seconds", {"other"}) == Approx(0.003));
}

TEST_CASE_METHOD(App, "a background collection and a gen1 in one suspension pause once") {
  suspend(10 * ms, 11 * ms);
  send(12 * ms, clr::GcStart{{}, 1, 2, 0, background});
  send(13 * ms, clr::GcStart{{}, 2, 1, 0, 0});
  send(14 * ms, clr::GcEnd{{}, 2, 1});
  send(15 * ms, clr::RestartEnd{});
  send(90 * ms, clr::GcEnd{{}, 1, 2}, 9);
  CHECK(collections() == std::array{0.0, 1.0, 1.0});
  CHECK(pauses() == 1);
  CHECK(value("gc.pause_seconds") == Approx(0.005));
}

TEST_CASE_METHOD(App, "foreground pauses are not the background collection's") {
  suspend(10 * ms, 11 * ms);
  send(11 * ms, clr::GcStart{{}, 8, 2, 4, background});
  send(12 * ms, clr::RestartEnd{});
  collect(9, 0, 20 * ms, 3 * ms, foreground);
  collect(10, 1, 30 * ms, 5 * ms, foreground);
  suspend(50 * ms, 51 * ms, 6, 9);
  send(57 * ms, clr::RestartEnd{}, 9);
  send(111 * ms, clr::GcEnd{{}, 8, 2}, 9);
  CHECK(paused("gen0") == Approx(0.003));
  CHECK(paused("gen1") == Approx(0.005));
  CHECK(paused("gen2") == Approx(0.009));
  CHECK(value("gc.pause_seconds") == Approx(0.017));
  CHECK(value("gc.background_duration") == Approx(0.1));
  CHECK(value("gc.collections_by_reason", {"large_allocation", "background"}) == 1);
  CHECK(value("gc.collections_by_reason", {"small_allocation", "foreground"}) == 2);

  suspend(200 * ms, 201 * ms, 6);  // The write barrier is switched with no collection running.
  send(202 * ms, clr::RestartEnd{});
  CHECK(paused("unattributed") == Approx(0.002));
}

TEST_CASE_METHOD(App, "one long pause among a thousand short ones shows") {
  for (std::uint32_t number = 1; number <= 1000; ++number) {
    collect(number, 0, 10 * ms * number, 300 * microsecond);
  }
  collect(1001, 0, 20 * second, 200 * ms);
  const metrics::Sample pause = sample("gc.pause_by_generation", {"gen0"});
  CHECK(pause.quantiles->max == 0.2);
  CHECK(pause.quantiles->p99 == 0.0003);
  CHECK(pause.buckets.at(3) == 1000);  // Up to 500 us.
  CHECK(pause.buckets.at(11) == 1);    // Up to 250 ms.
}

TEST_CASE_METHOD(App, "a time to suspend of seconds is reported, across exports") {
  send(second, clr::SuspendBegin{{}, for_gc});
  subjects(4 * second);
  send(6 * second, clr::SuspendEnd{});
  send(6 * second, clr::GcStart{{}, 1, 0, 0, 0});
  send((6 * second) + ms, clr::RestartEnd{});
  CHECK(sample("gc.time_to_suspend").quantiles->max == 5);
  CHECK(paused("gen0") == Approx(5.001));
}

TEST_CASE_METHOD(App, "heap sizes are absent until there has been a collection") {
  start(1, "App");
  CHECK(collections() == std::array{0.0, 0.0, 0.0});
  CHECK_FALSE(has("gc.heap_size_bytes", {"gen2"}));
  CHECK_FALSE(has("gc.last_collection_timestamp"));

  table.host(0).unix_offset = 1'000'000 * second;
  collect(1, 2, second, second + 1);
  send(3 * second, clr::HeapStats{.size = {24, 0, 700, 0, clr::HeapStats::absent}});
  send(2 * second, clr::HeapStats{.size = {24, 0, 300, 0, clr::HeapStats::absent}});
  CHECK(value("gc.heap_size_bytes", {"gen2"}) == 700);
  CHECK_FALSE(has("gc.heap_size_bytes", {"poh"}));
  CHECK(value("gc.last_collection_timestamp") == 1'000'002);
}

TEST_CASE_METHOD(App, "enum values from a later runtime are counted") {
  collect(1, 2, second, ms, 0, 17);
  collect(2, 2, 2 * second, ms, 9, 99);
  send(3 * second, clr::PoolAdjustment{8});
  send(3 * second, clr::PoolAdjustment{99});
  send(3 * second, clr::SuspendBegin{{}, 99});
  send(3 * second, clr::AllocationTick{.heap = 99, .bytes = 5});
  CHECK(value("gc.collections_by_reason", {"induced_aggressive", "blocking"}) == 1);
  CHECK(value("gc.collections_by_reason", {"unknown", "unknown"}) == 1);
  CHECK(value("thread_pool.adjustments", {"cooperative_blocking"}) == 1);
  CHECK(value("thread_pool.adjustments", {"unknown"}) == 1);
  CHECK(value("suspensions", {"unknown"}) == 1);
  CHECK(value("gc.allocated_bytes", {"unknown"}) == 5);
}

TEST_CASE_METHOD(App, "collections whose starts never come are counted from their ends") {
  send(1 * ms, clr::GcEnd{{}, 5, 0});
  send(2 * ms, clr::GcEnd{{}, 7, 1});
  send(3 * ms, clr::GcEnd{{}, 6, 2});  // It ran in the background.
  CHECK(collections() == std::array{1.0, 1.0, 1.0});
  CHECK_FALSE(has("gc.missed_collections"));
  collect(11, 0, second, ms);
  CHECK(value("gc.missed_collections") == 3);
}

TEST_CASE_METHOD(App, "a start that comes after its end is not counted again") {
  send(2 * ms, clr::GcEnd{{}, 5, 0});
  send(1 * ms, clr::GcStart{{}, 5, 0, 0, 0});
  CHECK(collections() == std::array{1.0, 0.0, 0.0});
}

TEST_CASE_METHOD(App, "nothing is paired across a gap") {
  start(1, "App");
  suspend(second, second + 1);
  send(second + 2, clr::JitStart{{}, 42, 10});
  origin.unbroken_since = 2 * second;
  send(9 * second, clr::RestartEnd{});
  send(9 * second, clr::MethodLoad{{}, 42, 8});
  CHECK(value("gc.pause_seconds") == 0);
  CHECK(value("jit.seconds") == 0);
  CHECK(value("jit.methods") == 1);
}

}  // namespace clrtap::testing::gc
