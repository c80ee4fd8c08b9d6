#include "base/archive.hpp"
#include "unit/catch.hpp"
#include "unit/fixtures.hpp"

namespace clrtap::process::coverage_test {

using enum sources::Share;

constexpr std::string_view exceptions = "dotnet_exceptions_total";
constexpr std::string_view by_type = "dotnet_exceptions_by_type_total";
constexpr std::string_view contentions = "dotnet_monitor_lock_contentions_total";

/// A table whose clock the test sets, with one process that has answered on its socket.
struct App : testing::Table {
  explicit App(const std::string& version = "10.0.0") {
    table.clock = [this] { return now; };
    table.introduce(origin, version, "App");
  }

  void send_by_socket(Nanos time, const clr::Payload& payload) {
    origin.transport = clr::Transport::diagnostics;
    send(time, payload);
    origin.transport = clr::Transport::trace;
  }
  void throw_both_ways(Nanos time) {
    send_by_socket(time, clr::ExceptionThrown{"E"});
    send_by_socket(time + 1, clr::ExceptionCatch{"Both"});
    send(time + 2, clr::ExceptionCatch{"Both"});
  }
  sources::Advice advice(sources::LttngHints hints = {}) const {
    return table.advise(origin.process, hints).value();
  }
  void tend_at(Nanos time) {
    now = time;
    table.tend();
  }

  Nanos now = 0;
};

TEST_CASE("an exception that comes both ways counts once, with its type") {
  App app;
  app.table.on_sessions_start(app.origin.process, GENERATE(supplement, everything), second);
  app.throw_both_ways(2 * second);
  CHECK(app.value(exceptions) == 1);
  CHECK(app.value(by_type, {"E"}) == 1);
  CHECK(app.value("dotnet_exceptions_by_method_total", {"Both"}) == 1);
  CHECK(app.health.gaps.empty());
}

TEST_CASE("once a process is on EventPipe, LTTng's copies are dropped, also after a restart") {
  App before;
  before.table.on_sessions_start(before.origin.process, everything, second);
  testing::Table after;
  decode(encode(before.table), after.table);

  after.send(second - 1, clr::ExceptionCatch{"Earlier"});
  after.send(second + 1, clr::ExceptionCatch{"Copy"});
  CHECK(after.value(exceptions) == 1);
  after.table.on_sessions_start(after.origin.process, everything, minute);
  CHECK(after.health.gaps[Gap::diagnostics_lost] == 1);
}

TEST_CASE("a start event, which an early session brings about, does not show a set-up for LTTng") {
  App app;
  app.send(1, clr::RuntimeStart{});
  CHECK_FALSE(app.advice().is_share_settled);
  CHECK(app.value("dotnet_process_partly_instrumented") == 1);
  app.send(2, clr::AssemblyLoad{"App"});
  CHECK(app.advice().is_share_settled);
  CHECK(app.advice().share == supplement);
  CHECK(app.value("dotnet_process_partly_instrumented") == 0);
}

TEST_CASE("the sessions take everything from an app that LTTng does not hear from") {
  App app;
  CHECK(app.advice({.may_be_loaded = false}).share == everything);
  app.table.on_sessions_start(app.origin.process, supplement, minute);
  app.now = minute + (7 * second);
  app.table.on_progress(0, minute + second);
  CHECK(app.advice().share == supplement);

  SECTION("in two seconds of its stream") { app.table.on_progress(0, minute + (2 * second)); }
  SECTION("in eight seconds without its stream") { app.now += second; }
  CHECK(app.advice().share == everything);
  CHECK(app.advice({.has_same_key = false}).share == supplement);
}

TEST_CASE("when clrtap ends the only source, the series go absent and one gap is counted") {
  App app;
  app.table.on_sessions_start(app.origin.process, everything, 0);
  app.throw_both_ways(1);
  app.table.on_sessions_end(app.origin.process, false);
  app.tend_at(second);
  app.tend_at(2 * second);
  CHECK_FALSE(app.has(exceptions));
  CHECK_FALSE(app.has(by_type, {"E"}));

  SECTION("new sessions bring them back") {
    app.table.on_sessions_start(app.origin.process, everything, 3 * second);
  }
  SECTION("LTTng takes over if the app is set up for it") {
    app.send(2 * second, clr::JitStart{});  // The old session may still be in the app.
    CHECK_FALSE(app.has(exceptions));
    app.send(10 * second, clr::JitStart{});
  }
  app.throw_both_ways(11 * second);
  CHECK(app.value(exceptions) == 2);
  CHECK(app.health.gaps[Gap::diagnostics_lost] == 1);
}

TEST_CASE("when supplementing sessions end, only what they fed goes absent") {
  App app;
  app.table.on_sessions_start(app.origin.process, supplement, 0);
  app.throw_both_ways(1);
  app.send_by_socket(5, clr::PolledCounter{clr::PolledCounter::completed_items, 3});
  CHECK(app.has("dotnet_thread_pool_work_item_count_total"));
  app.table.on_sessions_end(app.origin.process, false);
  app.tend_at(second);
  CHECK(app.value(exceptions) == 1);
  CHECK_FALSE(app.has(by_type, {"E"}));
  CHECK_FALSE(app.has("dotnet_thread_pool_work_item_count_total"));
  CHECK(app.health.gaps[Gap::diagnostics_lost] == 1);
}

TEST_CASE("sessions that a runtime ends lapse only if its process is seen to go on") {
  const bool is_exit_visible = GENERATE(false, true);
  Coverage coverage;
  coverage.on_sessions_start(everything, 0);
  coverage.on_sessions_end(true, is_exit_visible, minute);
  CHECK_FALSE(coverage.check_for_lapse(minute + (4 * second)));
  CHECK(coverage.check_for_lapse(minute + (5 * second)) == is_exit_visible);
  CHECK(coverage.on_sessions_start(everything, 2 * minute) == !is_exit_visible);
}

TEST_CASE("sessions that do not return after a restart lapse") {
  App before;
  before.table.on_sessions_start(before.origin.process, everything, 0);
  before.throw_both_ways(1);
  testing::Table after;
  Nanos now = minute;
  after.table.clock = [&] { return now; };
  decode(encode(before.table), after.table);
  after.table.tend();
  CHECK(after.has(exceptions));
  now += 5 * second;
  after.table.tend();
  CHECK_FALSE(after.has(exceptions));
  CHECK(after.health.gaps[Gap::diagnostics_lost] == 1);
}

TEST_CASE("from .NET 11, lock contention is absent without a diagnostics session") {
  const std::string version = GENERATE("10.0.3", "11.0.0");
  App app{version};
  app.send(1, clr::JitStart{});
  CHECK(app.has(contentions) == (version == "10.0.3"));
  app.table.on_sessions_start(app.origin.process, supplement, second);
  CHECK(app.value(contentions) == 0);
}

TEST_CASE("an app whose events cannot arrive has no rates") {
  App app;
  app.send(1, clr::ExceptionCatch{"Method"});
  CHECK(app.sample(exceptions).per_second.has_value());
  app.now = minute;
  app.table.on_silence(app.origin.process);
  CHECK_FALSE(app.sample(exceptions).per_second.has_value());
}

}  // namespace clrtap::process::coverage_test
