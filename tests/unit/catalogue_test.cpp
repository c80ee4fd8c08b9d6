#include "clr/catalogue.hpp"

#include "clr/environment.hpp"
#include "sources/eventpipe/requests.hpp"
#include "unit/catch.hpp"

namespace clrtap::clr::catalogue_test {

// A session that was made with another list, even in another order, is replaced after an upgrade.
TEST_CASE("the session's tracepoints are as released") {
  std::string names;
  for (const auto& [name, filter] : tracepoints_for(Families::all())) {
    REQUIRE(name.starts_with("DotNETRuntime:"));
    names += name.substr(name.find(':') + 1) + (filter.empty() ? " " : "(" + filter + ")");
  }
  CHECK(names ==
        "GCStart_V2 GCEnd_V1 GCSuspendEEBegin_V1 GCSuspendEEEnd_V1 GCRestartEEEnd_V1 "
        "GCHeapStats_V1 GCHeapStats_V2 GCGlobalHeapHistory_V2 GCGlobalHeapHistory_V3 "
        "GCGlobalHeapHistory_V4 GCPerHeapHistory_V3 GCDynamicEvent GCFinalizersEnd_V1 "
        "GCAllocationTick_V3 GCAllocationTick_V4 ExceptionCatchStart ContentionStop_V1 "
        "MethodJittingStarted_V1 MethodLoad_V1 MethodLoad_V2 MethodLoadVerbose_V1 "
        "MethodLoadVerbose_V2 ThreadCreated ThreadPoolWorkerThreadStart ThreadPoolWorkerThreadStop "
        "ThreadPoolWorkerThreadAdjustmentAdjustment AssemblyLoad_V1 RuntimeInformationStart "
        "GCStart GCJoin_V2($ctx.vpid == 0)");
}

TEST_CASE("the apps' environment is as released") {
  CHECK(format_environment(app_environment({}), EnvironmentFormat::docker) ==
        "DOTNET_EnableEventLog=1\n"
        "DOTNET_EventSourceFilter=none\n"
        "DOTNET_LTTngConfig=Microsoft-Windows-DotNETRuntime:1C019:5:\n"
        "COMPlus_EnableEventLog=1\n"
        "COMPlus_EventSourceFilter=none\n"
        "COMPlus_LTTngConfig=Microsoft-Windows-DotNETRuntime:1C019:5:\n"
        "LTTNG_UST_WITHOUT_BADDR_STATEDUMP=1\n");
}

TEST_CASE("the tracepoint that crashes apps is read only from recordings") {
  CHECK(find_event_type("DotNETRuntime:ExceptionThrown_V1")->is<ExceptionThrown>());
  CHECK(find_event_type("DotNETRuntime:ExceptionThrown_V1", true) == nullptr);
}

TEST_CASE("EventPipe is asked for, and reads, every event that feeds a metric") {
  const eventpipe::Request request =
      eventpipe::plan_for(sources::Share::everything, Families::all(), {.major_version = 10})
          .requests.at(0);
  const eventpipe::ipc::Provider& runtime = request.providers.at(1);
  for (const EventType& type : event_types()) {
    if (!type.feeds.empty()) {
      CAPTURE(type.name);
      CHECK(runtime.only.value().contains(type.id));
      CHECK((runtime.keywords & type.keyword) != 0);
      CHECK(runtime.level >= type.level);
      const eventpipe::EventClass sent{.provider = std::string{runtime_provider},
                                       .id = type.id,
                                       .version = type.versions.newest};
      CHECK(reader_for(sent, request.role) != nullptr);
    }
  }
}

}  // namespace clrtap::clr::catalogue_test
