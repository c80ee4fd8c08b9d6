#include "sources/lttng/renewal_policy.hpp"

#include "unit/catch.hpp"

namespace clrtap::lttng::renewal_policy_test {

/// The seconds at which sessions are renewed, while nothing changes the facts.
std::vector<Nanos> renewals(const RenewalPolicy::Facts& facts, Nanos seconds) {
  constexpr Nanos start = 1000;
  RenewalPolicy policy;
  std::vector<Nanos> times;
  for (Nanos time = 0; time < seconds; ++time) {
    if (policy.wish({}, facts, (start + time) * second)) {
      policy.on_renewal((start + time) * second);
      times.push_back(time);
    }
  }
  return times;
}

RenewalPolicy::Facts sound_session() {
  const Room room{.users = 1};
  return {.sizes = sizes_for({}, room), .room = room, .users_with_buffers = 1};
}

TEST_CASE("a sound session is never renewed") { CHECK(renewals(sound_session(), 10'000).empty()); }

TEST_CASE("renewals that do not cure a silent app get ever rarer") {
  auto facts = sound_session();
  facts.has_silent_apps = true;
  CHECK(renewals(facts, 2000) == std::vector<Nanos>{0, 10, 30, 70, 150, 310, 630, 1230, 1830});
}

TEST_CASE("so do renewals that a central collector keeps asking for") {
  auto facts = sound_session();
  facts.central_asks = true;
  CHECK(renewals(facts, 100) == std::vector<Nanos>{0, 11, 32, 73});
}

TEST_CASE("users whose apps are hidden cause one renewal, and no more") {
  auto facts = sound_session();
  facts.users_with_buffers = 11;
  CHECK(renewals(facts, 10'000) == std::vector<Nanos>{4});
  facts.users_with_buffers = 2;
  CHECK(renewals(facts, 10'000) == std::vector<Nanos>{120});
}

TEST_CASE("a session grows only once the room has been there for a minute") {
  auto facts = sound_session();
  facts.sizes.sub_buffer_count /= 2;
  CHECK(renewals(facts, 100) == std::vector<Nanos>{60});
}

}  // namespace clrtap::lttng::renewal_policy_test
