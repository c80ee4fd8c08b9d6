#include "base/archive.hpp"
#include "inspect/naming.hpp"
#include "metrics/app_sums.hpp"
#include "unit/catch.hpp"
#include "unit/fixtures.hpp"

namespace clrtap::testing::processes {

double exceptions_of(const metrics::Subject& subject) {
  return find_sample(subject, "exceptions").value().value;
}

TEST_CASE("an app is named for its entry assembly or its executable") {
  const auto [arguments, executable, name] =
      GENERATE(table<std::vector<std::string>, std::string, std::string>({
          {{"dotnet", "/srv/Shop.Api.dll", "--port", "80"}, "/usr/bin/dotnet", "Shop.Api"},
          {{"dotnet", "exec", "--depsfile", "a.dll", "B.dll", "C.dll"}, "", "B"},
          {{"/usr/bin/dotnet", "Old.exe"}, "/usr/bin/dotnet (deleted)", "Old"},
          {{"./alias", "Other.dll"}, "/srv/Shop.Worker", "Shop.Worker"},
          {{"dotnet", "test", "Tests.dll"}, "", "dotnet-sdk"},
          {{"dotnet", "Bad\xff\xfe.dll"}, "", "Bad"},
          {{}, "", ""},
      }));
  CHECK(inspect::app_of_process({.arguments = arguments, .executable = executable}) == name);
}

TEST_CASE("unit and container come from the control groups") {
  const std::string id = "0123456789ab" + std::string(52, 'c');
  CHECK(inspect::unit_in("0::/system.slice/shop@1.service/payload\n") == "shop@1.service");
  CHECK(inspect::unit_in("0::/user.slice/user@1000.service/app.slice/a.service\n") == "a.service");
  CHECK(inspect::unit_in("0::/user.slice/user@1000.service/app.slice/term.scope\n").empty());
  CHECK(inspect::container_in("0::/system.slice/docker-" + id + ".scope\n") == "0123456789ab");
  CHECK(inspect::container_in("3:cpu:/kubepods/pod1/" + id + "\n2:io:/\n") == "0123456789ab");
  CHECK(inspect::container_in("0::/init.scope\n").empty());
}

TEST_CASE_METHOD(Table, "a name comes from the start-up events, in whatever order they arrive") {
  send(30, clr::AssemblyLoad{"Newtonsoft.Json, Version=13.0.0.0"});
  CHECK(subjects(20).empty());
  start(10, "Shop.Api");
  CHECK(subjects(40).at(0).app == "Shop.Api");
}

TEST_CASE_METHOD(Table, "a process met late is not named for a library, and keeps its name") {
  send(30, clr::AssemblyLoad{"Newtonsoft.Json, Version=13.0.0.0"});
  CHECK(subjects(2 * second).at(0).app == "unknown");
  settings.rules.push_back({.match = {.app = Pattern{".*"}}, .name = "renamed"});
  CHECK(subjects(9 * second).at(0).app == "unknown");
}

TEST_CASE_METHOD(Table, "a reused pid starts clean, also when the old events come late") {
  start(second, "App");
  send(2 * second, clr::ExceptionCatch{});
  start(3 * second, "App");
  send(2 * second, clr::ExceptionCatch{});
  send(4 * second, clr::ExceptionCatch{});
  const auto both = subjects();
  REQUIRE(both.size() == 2);
  CHECK((exceptions_of(both[0]) == 2 && both[0].exited && both[0].shadowed));
  CHECK((exceptions_of(both[1]) == 1 && !both[1].exited && !both[1].shadowed));
}

TEST_CASE_METHOD(Table, "a process whose exit cannot be seen loses its gauges to its successor") {
  for (const std::uint32_t pid : {1, 2}) {
    origin.process.pid = pid;
    start(pid * second, "App");
    send(pid * second + 9, clr::HeapStats{});
  }
  const auto both = subjects(minute);
  CHECK_FALSE(find_sample(both.at(0), "gc.heap_size_bytes", {"gen0"}));
  CHECK(find_sample(both.at(0), "exceptions"));
  CHECK(find_sample(both.at(1), "gc.heap_size_bytes", {"gen0"}));
}

TEST_CASE_METHOD(Table, "a process that was forgotten for its silence comes back under its name") {
  start(second, "Shop.Api");
  table.on_progress(0, 90 * minute);
  table.tend();
  CHECK(subjects().empty());
  send(91 * minute, clr::ExceptionCatch{});
  CHECK(subjects(92 * minute).at(0).app == "Shop.Api");
}

TEST_CASE_METHOD(Table, "a process without EnableEventLog is partly instrumented, not zero") {
  send(second, clr::ThreadCreated{});
  CHECK(value("process.partly_instrumented") == 1);
  CHECK_FALSE(has("exceptions"));
  send(2 * second, clr::JitStart{});
  CHECK(value("process.partly_instrumented") == 0);
  CHECK(value("exceptions") == 0);
}

TEST_CASE_METHOD(Table, "100,000 threads whose starts never end leave the state small") {
  for (std::uint32_t thread = 0; thread < 100'000; ++thread) {
    send(second + thread, clr::JitStart{{}, thread, 1}, thread);
    send(second + thread, clr::SuspendBegin{}, thread);
  }
  CHECK(encode(table).size() < 16'000);
}

TEST_CASE_METHOD(Table, "10,000 processes come and go within the limit, and their sum holds") {
  settings.limit = 300;
  settings.keep_silent = minute;
  metrics::AppSums sums{process::ProcessTable::catalogue()};
  table.on_expiry = [&](const metrics::Subject& subject) { sums.retire(subject, 0); };
  for (std::uint32_t pid = 1; pid <= 10'000; ++pid) {
    origin.process.pid = pid;
    start(pid * millisecond, "Brief");
    send((pid * millisecond) + 5, clr::ExceptionCatch{});
    if (pid % 1000 == 0) {
      const auto now = subjects((pid + 1) * millisecond);
      CHECK(now.size() <= 300);
      CHECK(exceptions_of(sums.sum(now, 0).at(0)) == pid);
    }
  }
  table.on_progress(0, 2 * minute);
  table.tend();
  CHECK(subjects().empty());
  CHECK(exceptions_of(sums.sum({}, 0).at(0)) == 10'000);
  CHECK(health.drops.empty());
}

}  // namespace clrtap::testing::processes
