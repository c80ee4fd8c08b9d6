#include "unit/catch.hpp"
#include "unit/fixtures.hpp"

/// Processes whose exit cannot be seen, and that send again after they were forgotten.
namespace clrtap::testing::returning {

struct Forgetful : Table {
  void forget_the_silent() {
    table.on_progress(0, 90 * minute);
    table.tend();
    REQUIRE(subjects().empty());
  }

  void throw_in_each(std::uint32_t first_pid, std::uint32_t last_pid, Nanos time) {
    for (origin.process.pid = first_pid; origin.process.pid <= last_pid; ++origin.process.pid) {
      send(time + origin.process.pid, clr::ExceptionCatch{});
    }
    table.on_progress(0, time + millisecond);
    table.tend();
  }
};

TEST_CASE_METHOD(Forgetful, "a returning process has the name and labels that a rule gave it") {
  settings.rules = {
      {.match = {.app = Pattern{"Shop.Api"}}, .name = "shop", .labels = {{"team", "a"}}},
      {.match = {.app = Pattern{"shop"}}, .name = "renamed twice"}};
  start(second, "Shop.Api");
  const metrics::Subject before = subjects().at(0);
  forget_the_silent();
  send(91 * minute, clr::ExceptionCatch{});
  const metrics::Subject after = subjects(92 * minute).at(0);
  CHECK(after.app_labels == metrics::Labels{{"app", "shop"}, {"team", "a"}});
  CHECK(after.samples.at(0).labels == before.samples.at(0).labels);
}

TEST_CASE_METHOD(Forgetful, "a returning process that a rule ignored is still ignored") {
  settings.rules = {{.match = {.app = Pattern{"Noisy"}}, .name = "noise", .ignore = true}};
  start(second, "Noisy");
  forget_the_silent();
  send(91 * minute, clr::ExceptionCatch{});
  CHECK(subjects(92 * minute).empty());
}

TEST_CASE_METHOD(Forgetful, "a new process with a forgotten one's pid has its own name") {
  start(second, "Shop.Api");
  forget_the_silent();
  send(91 * minute + 5, clr::ExceptionCatch{});  // From another CPU, ahead of the start event.
  start(91 * minute, "Stock");
  CHECK(subjects(92 * minute).at(0).app == "Stock");
}

TEST_CASE_METHOD(Forgetful, "busy processes past the limit do not keep evicting each other") {
  settings.limit = 20;
  for (Nanos round = 1; round <= 30; ++round) {
    throw_in_each(1, 30, round * second);
  }
  const auto survivors = subjects();
  CHECK(survivors.size() == 20);
  std::size_t exact = 0;
  double counted = 0;
  for (const metrics::Subject& process : survivors) {
    const double exceptions = find_sample(process, "exceptions").value().value;
    exact += exceptions == 30 ? 1 : 0;
    counted += exceptions;
  }
  CHECK(exact >= 17);
  CHECK(counted + static_cast<double>(health.drops[Drop::process_limit]) == 30 * 30);

  SECTION("and those that fall silent make room again") {
    table.on_progress(0, 3 * minute);
    const std::uint64_t dropped = health.drops[Drop::process_limit];
    throw_in_each(101, 110, 3 * minute);
    CHECK(health.drops[Drop::process_limit] == dropped);
  }
}

}  // namespace clrtap::testing::returning
