#include "sources/lttng/delivery/roll_call.hpp"

#include "unit/catch.hpp"

namespace clrtap::lttng::roll_call_test {

using bridge::Trouble;

/// One app on a host whose time passes in scans of two seconds.
struct Host {
  Host() { roll.on_observing(now, true); }

  /// Returns how many gaps the roll call has reported meanwhile.
  std::size_t pass(Nanos span) {
    std::size_t gaps = 0;
    for (const Nanos end = now + span; now < end;) {
      now += 2 * second;
      if (beats) {
        roll.on_heartbeat({.id = 7, .time = now, .missed_since = std::exchange(missed_since, 0)});
      }
      App seen = app;
      seen.is_paused = app.is_paused && roll.needs_pauses();
      const auto changes = roll.update({now, roll.needs_pauses(), {seen}},
                                       {is_observing, now - second, is_overflowing ? now : 0});
      gaps += changes.fell_silent.size() + (changes.has_new_loss ? 1 : 0);
    }
    return gaps;
  }

  RollCall roll;
  Nanos now = 100 * second;
  App app{.process = {.pid = 1, .has_lttng = true}, .bridge = inspect::BridgeStatus{{}, 7}};
  bool beats = true;
  bool is_observing = true;
  bool is_overflowing = false;
  Nanos missed_since = 0;
};

TEST_CASE("an app whose heartbeats stop is one gap, until they return") {
  Host host;
  CHECK(host.pass(minute) == 0);
  host.beats = false;
  CHECK(host.pass(10 * second) == 0);
  CHECK(host.pass(minute) == 1);
  CHECK(host.roll.wants_new_session());
  host.beats = true;
  host.missed_since = host.now - minute;
  CHECK(host.pass(minute) == 0);
  CHECK(host.roll.silent_count() == 0);
}

TEST_CASE("a pause, an outage and an overflow each explain missing heartbeats") {
  Host host;
  host.pass(minute);
  host.beats = false;
  const int cause = GENERATE(0, 1, 2);
  host.app.is_paused = cause == 0;
  host.is_observing = cause != 1;
  host.is_overflowing = cause == 2;
  CHECK(host.pass(10 * minute) == 0);
}

TEST_CASE("a loss that an app reports is a gap, unless an outage has covered it") {
  Host host;
  host.pass(minute);
  host.missed_since = host.now;
  CHECK(host.pass(minute) == 1);
  host.missed_since = host.now - second;
  host.roll.on_observing(host.now, true);
  CHECK(host.pass(minute) == 0);
}

TEST_CASE("a new session is wanted only for a trouble that it can cure") {
  Host host;
  host.pass(minute);
  host.beats = false;
  const Trouble trouble = GENERATE(Trouble::unknown_runtime, Trouble::no_descriptors,
                                   Trouble::no_shared_memory, Trouble::no_buffers);
  host.app.bridge = inspect::BridgeStatus{trouble};
  CHECK(host.pass(minute) == 1);
  CHECK(host.roll.wants_new_session() == (trouble == Trouble::no_buffers));
}

TEST_CASE("an app that was paused through a renewal does not hold up the next") {
  Host host;
  host.app.is_paused = true;
  host.pass(minute);
  CHECK(host.roll.paused_apps().size() == 1);
  host.roll.on_new_session();
  host.pass(minute);
  CHECK(host.roll.paused_apps().empty());
}

}  // namespace clrtap::lttng::roll_call_test
