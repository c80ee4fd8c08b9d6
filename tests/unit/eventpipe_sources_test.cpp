#include "base/archive.hpp"
#include "inspect/naming.hpp"
#include "sources/eventpipe/requests.hpp"
#include "unit/catch.hpp"
#include "unit/fixtures.hpp"

namespace clrtap::eventpipe::sources_test {

void send_by_socket(testing::Table& processes, Nanos time, const clr::Payload& payload) {
  processes.origin.via_diagnostics = true;
  processes.send(time, payload);
  processes.origin.via_diagnostics = false;
}

TEST_CASE("once a process is on EventPipe, LTTng's copies are dropped, also after a restart") {
  testing::Table before;
  before.start(1, "App");
  CHECK_FALSE(before.table.find(before.origin.process)->begin_diagnostics(second));
  testing::Table after;
  decode(encode(before.table), after.table);

  after.send(second - 1, clr::ExceptionCatch{"Late"});
  send_by_socket(after, second + 1, clr::ExceptionThrown{"E"});
  send_by_socket(after, second + 2, clr::ExceptionCatch{"Both"});
  after.send(second + 3, clr::ExceptionCatch{"Both"});
  CHECK(after.value("dotnet_exceptions_total") == 2);
  CHECK(after.value("dotnet_exceptions_by_method_total", {"Both"}) == 1);
  CHECK(after.table.find(after.origin.process)->begin_diagnostics(never));
}

TEST_CASE("a start event, which an early session brings about, does not show a set-up for LTTng") {
  testing::Table processes;
  const process::Process* met = processes.table.meet(processes.origin, "10.0.0", "Shop.Api");
  processes.send(1, clr::RuntimeStart{});
  CHECK_FALSE(met->is_seen_by_lttng());
  CHECK(processes.value("dotnet_process_partly_instrumented") == 1);
  processes.send(2, clr::AssemblyLoad{"Shop.Api"});
  CHECK(met->is_seen_by_lttng());
  CHECK(processes.value("dotnet_process_partly_instrumented") == 0);
}

TEST_CASE("a process whose /proc is hidden is named by its runtime") {
  testing::Table processes;
  const process::Process* met = processes.table.meet(processes.origin, "8.0.15", "Shop.Api");
  CHECK(met->app() == "Shop.Api");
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
  using Asked = std::pair<std::uint64_t, std::uint32_t>;
  const auto beside_lttng = sessions_for(true, clr::Families::all(), 8);
  CHECK(runtime(beside_lttng.at(0)) == Asked{0x8001, 2});
  CHECK(runtime(beside_lttng.at(1)) == Asked{0x10000, 5});
  CHECK(runtime(sessions_for(true, {clr::Family::exceptions}, 8).at(0)) == Asked{0x8000, 2});
  CHECK(runtime(sessions_for(true, {clr::Family::gc}, 8).at(1)) == Asked{0, 4});
  CHECK(sessions_for(true, {clr::Family::exceptions}, 10).size() == 1);
  CHECK(runtime(sessions_for(false, clr::Families::all(), 8).at(0)) == Asked{0x1C019, 5});
  CHECK(runtime(sessions_for(false, {clr::Family::gc}, 8).at(0)) == Asked{0x1, 4});
}

}  // namespace clrtap::eventpipe::sources_test
