#include "sources/lttng/session_keeper.hpp"

#include "unit/catch.hpp"
#include "unit/fixtures.hpp"

namespace clrtap::lttng::keeper_test {

using State = WatchStatus::State;
using Step = SessionKeeper::Step;
using Decision = SessionKeeper::Decision;

/// A keeper that is reading its first session.
struct Host {
  Host() {
    keeper.on_reading = [this](Nanos, bool after_gap) { readings.push_back(after_gap); };
    REQUIRE(survey().action == Decision::start_first);
    start("ours-1", false);
    REQUIRE(keeper.step(facts) == Step::read_new_session);
    take_over();
  }

  Decision survey(Nanos took = 0) {
    facts.now += took;
    keeper.on_survey_ended(facts.now - took, facts);
    return keeper.on_survey(sessions, facts);
  }
  void start(const std::string& name, bool seamless) {
    sessions.sessions.push_back({name, true});
    keeper.on_session_started(name, 1, seamless, facts.now);
  }
  void take_over() {
    keeper.take_over(facts);
    enter(State::reading);
  }
  void enter(State state) {
    facts.watch = {state, facts.now, "a cause"};
    keeper.step(facts);
  }

  Settings settings;
  testing::NoSink sink;
  testing::RecordedHealth health;
  SessionKeeper keeper{settings, "ours-", {sink, health}};
  SessionKeeper::Facts facts{.now = 100 * second};
  SessionKeeper::Survey sessions{{{"another's", true}}};
  std::vector<bool> readings;
};

TEST_CASE("a sound session is surveyed every two seconds and kept") {
  Host host;
  CHECK(host.survey().action == Decision::keep);
  CHECK(host.keeper.is_reading(host.facts));
  host.facts.now += 2 * second - 1;
  CHECK(host.keeper.step(host.facts) == Step::wait);
  host.facts.now += 1;
  CHECK(host.keeper.step(host.facts) == Step::survey);
  CHECK(host.health.gaps.empty());
}

TEST_CASE("a renewal waits for the old session's end, has it destroyed, and is no gap") {
  Host host;
  host.start("ours-2", true);
  host.facts.now += 10 * second;
  CHECK(host.keeper.step(host.facts) == Step::wait);
  host.facts.watch.is_drained = true;
  CHECK(host.keeper.step(host.facts) == Step::read_new_session);
  host.take_over();
  CHECK(host.survey().strays == std::vector<std::string>{"ours-1"});
  CHECK(host.health.gaps.empty());
  CHECK(host.readings.size() == 1);
}

TEST_CASE("an old session that never drains is given up, with a gap") {
  Host host;
  host.start("ours-2", true);
  host.facts.now += 16 * second;
  CHECK(host.keeper.step(host.facts) == Step::read_new_session);
  host.take_over();
  CHECK(host.health.gaps == testing::Gaps{{Gap::relay_lost, 1}});
}

TEST_CASE("an outage is one gap, under its first cause, and the next outage is another") {
  Host host;
  host.enter(State::unreachable);
  host.keeper.on_daemon_missing(Gap::session_daemon_lost, "gone", false, host.facts.now);
  host.sessions = {};
  CHECK(host.survey().action == Decision::wait);  // A new session would hang on the relay.
  host.enter(State::ended);
  const Decision decision = host.survey();
  CHECK(decision.action == Decision::replace);
  CHECK_FALSE(decision.is_recording);
  host.start("ours-2", false);
  host.take_over();
  CHECK(host.health.gaps == testing::Gaps{{Gap::relay_lost, 1}});
  CHECK(host.readings == std::vector{true, true});
  host.enter(State::bad_data);
  CHECK(host.health.gaps == testing::Gaps{{Gap::relay_lost, 1}, {Gap::bad_data, 1}});
}

TEST_CASE("a stall is not believed just after the session daemon was slow") {
  Host host;
  host.enter(State::stalled);
  CHECK(host.survey(5 * second).action == Decision::wait);
  host.facts.now += host.settings.stall_timeout;
  const Decision decision = host.survey();
  CHECK(decision.action == Decision::replace);
  CHECK(decision.is_recording);
  CHECK(host.keeper.stalled_session() == "ours-1");
  CHECK(host.health.gaps == testing::Gaps{{Gap::stalled_buffer, 1}});
}

TEST_CASE("a session that fails to start is a gap only if the old one has stopped recording") {
  Host host;
  REQUIRE(host.survey().action == Decision::keep);
  host.keeper.on_start_failed("cannot create the session", host.facts.now);
  CHECK(host.keeper.is_observing());
  CHECK(host.health.gaps.empty());

  host.sessions.sessions.pop_back();
  REQUIRE(host.survey().action == Decision::replace);
  host.keeper.on_start_failed("cannot create the session", host.facts.now);
  CHECK(host.keeper.problem() == "cannot create the session");
  CHECK(host.health.gaps == testing::Gaps{{Gap::session_lost, 1}});
}

TEST_CASE("bad data gets three seconds to pass before the session is replaced") {
  Host host;
  host.enter(State::bad_data);
  host.facts.now += 3 * second;
  CHECK(host.survey().action == Decision::wait);
  host.facts.now += 1;
  CHECK(host.survey().action == Decision::replace);
}

TEST_CASE("a session daemon that does not answer in time is not taken for a sound one") {
  Host host;
  host.facts.command_began = host.facts.now;
  host.facts.now += host.settings.daemon_timeout;
  CHECK_FALSE(host.keeper.is_reading(host.facts));
  CHECK(host.keeper.step(host.facts) == Step::wait);
}

}  // namespace clrtap::lttng::keeper_test
