#include "inspect/naming.hpp"
#include "sources/eventpipe/requests.hpp"
#include "unit/catch.hpp"
#include "unit/fixtures.hpp"

namespace clrtap::eventpipe::sources_test {

TEST_CASE("a process whose /proc is hidden is named by its runtime") {
  testing::Table processes;
  processes.table.introduce(processes.origin, "8.0.15", "Shop.Api");
  CHECK(processes.subjects(0).at(0).app == "Shop.Api");
  processes.send(2 * second, clr::RuntimeStart{});
  CHECK(processes.subjects().size() == 1);
}

TEST_CASE("a recorded process is named by its command line") {
  using inspect::app_of_command_line;
  CHECK(app_of_command_line("/usr/bin/dotnet /srv/a b/Shop.Api.dll --with x.dll") == "Shop.Api");
  CHECK(app_of_command_line("/srv/Shop.Api --urls http://x/y") == "Shop.Api");
  CHECK(app_of_command_line(R"("C:\Program Files\dotnet.exe" bin\Shop.dll)") == "Shop");
  CHECK(app_of_command_line("").empty());
}

TEST_CASE("a recording without assembly loads is named by its first module of its own") {
  testing::Table processes;
  processes.send(1, clr::RuntimeStart{});
  processes.send(2, clr::ModuleLoad{"/usr/share/dotnet/System.Private.CoreLib.dll"});
  processes.send(3, clr::ModuleLoad{"/srv/Shop.Api.dll"});
  processes.send(4, clr::ModuleLoad{"/srv/Library.dll"});
  CHECK(processes.subjects().at(0).app == "Shop.Api");
}

TEST_CASE("polled gauges go absent when the polls stop") {
  const collectors::Settings settings;
  collectors::ThreadPoolCollector pool{settings};
  const auto series = [&] {
    std::vector<metrics::Sample> samples;
    pool.read({}, samples);
    return samples.size();
  };
  pool.on({.time = second}, clr::PolledCounter{clr::PolledCounter::timers, -1});
  pool.on({.time = second}, clr::PolledCounter{clr::PolledCounter::queue_length, 3});
  pool.expire(10 * second);
  CHECK(series() == 1);
  pool.expire(minute);
  CHECK(series() == 0);
}

TEST_CASE("a session asks for no more than the families need") {
  const auto runtime = [](const Request& request) {
    return std::pair{request.providers.at(1).keywords, request.providers.at(1).level};
  };
  const auto sessions_for = [](sources::Share share, clr::Families families, unsigned major) {
    return plan_for(share, families, {.major_version = major}).requests;
  };
  using enum sources::Share;
  using Asked = std::pair<std::uint64_t, std::uint32_t>;
  const auto beside_lttng = sessions_for(supplement, clr::Families::all(), 8);
  CHECK(runtime(beside_lttng.at(0)) == Asked{0x8001, 2});
  CHECK(runtime(beside_lttng.at(1)) == Asked{0x10000, 5});
  CHECK(runtime(sessions_for(supplement, {clr::Family::exceptions}, 8).at(0)) == Asked{0x8000, 2});
  CHECK(runtime(sessions_for(supplement, {clr::Family::gc}, 8).at(1)) == Asked{0, 4});
  CHECK(sessions_for(supplement, {clr::Family::exceptions}, 10).size() == 1);
  CHECK(runtime(sessions_for(everything, clr::Families::all(), 8).at(0)) == Asked{0x1C019, 5});
  CHECK(runtime(sessions_for(everything, {clr::Family::gc}, 8).at(0)) == Asked{0x1, 4});
}

}  // namespace clrtap::eventpipe::sources_test
