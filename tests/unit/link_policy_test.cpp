#include "sources/eventpipe/link_policy.hpp"

#include "unit/catch.hpp"

namespace clrtap::eventpipe::link_policy_test {

using enum sources::Share;

struct Fixture {
  Nanos now = minute;
  Settings settings;
  clr::Families families = clr::Families::all();
  LinkPolicy policy{settings, families, [this] { return now; }};
  Plan plan;
  std::optional<std::size_t> living_threads = 30;

  /// Returns whether the sessions were replaced.
  bool step(std::size_t writers = 0, sources::Share share = supplement) {
    const auto next =
        policy.next_plan(share, {10, plan, writers, [this] { return living_threads; }});
    plan = next.value_or(plan);
    return next.has_value();
  }
};

TEST_CASE_METHOD(Fixture, "the first sessions wait eight seconds for LTTng, if it can matter") {
  CHECK_FALSE(policy.should_wait({}, false));
  CHECK_FALSE(policy.should_wait({.is_share_settled = true}, true));
  now += (8 * second) - 1;
  CHECK(policy.should_wait({}, true));
  ++now;
  CHECK_FALSE(policy.should_wait({}, true));
  CHECK(policy.should_wait({.is_about_to_be_named = true}, false));
}

TEST_CASE_METHOD(Fixture, "sessions are replaced when the share or the settings change") {
  CHECK(step());
  CHECK_FALSE(step());
  settings.buffer_size = std::uint64_t{2} << 20U;
  CHECK(step());
  CHECK(plan.options.buffer_mebibytes == 2);
  families.set(clr::Family::exceptions, false);
  CHECK(step());
  CHECK(step(0, everything));
  CHECK_FALSE(step(0, everything));
}

TEST_CASE_METHOD(Fixture, "sessions are renewed as threads end, and sooner once in netperf") {
  step();
  CHECK_FALSE(step(2029));
  CHECK(plan.options.format == ipc::Format::nettrace);
  CHECK(step(2030));
  CHECK(plan.options.format == ipc::Format::netperf);
  CHECK_FALSE(step(229));
  CHECK(step(230));

  living_threads.reset();  // /proc hides the process.
  CHECK_FALSE(step(1999));
  CHECK(step(2000));
}

TEST_CASE_METHOD(Fixture, "a process gets its next link after a second, or ten after a failure") {
  const bool has_failed = GENERATE(false, true);
  now += 60 * minute;
  CHECK_FALSE(policy.is_spent());
  policy.on_end(has_failed);
  now += ((has_failed ? 10 : 1) * second) - 1;
  CHECK_FALSE(policy.is_spent());
  ++now;
  CHECK(policy.is_spent());
}

}  // namespace clrtap::eventpipe::link_policy_test
