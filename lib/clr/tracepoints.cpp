#include "clr/tracepoints.hpp"

#include "clr/field_readers.hpp"

namespace clrtap::clr {
namespace {

constexpr std::string_view provider = "DotNETRuntime:";
constexpr bool recordings_only = false;

using enum Family;

// Before adding a live one with a string field, check that the runtime cannot pass it null: the
// conversion to UTF-8 crashes the app. Those below take theirs from SString::GetUnicode(), which
// gives "" for an empty string.
constexpr auto event_types = std::to_array<EventType>({
    {"GCStart_V1", GcStart{}, {gc}, recordings_only},
    {"GCStart_V2", GcStart{}, {gc}},
    {"GCEnd_V1", GcEnd{}, {gc}},
    {"GCSuspendEEBegin_V1", SuspendBegin{}, {gc}},
    {"GCSuspendEEEnd_V1", SuspendEnd{}, {gc}},
    {"GCRestartEEEnd_V1", RestartEnd{}, {gc}},
    {"GCHeapStats_V1", HeapStats{}, {gc}},
    {"GCHeapStats_V2", HeapStats{}, {gc}},
    {"GCGlobalHeapHistory_V2", GlobalHeapHistory{}, {gc}},
    {"GCGlobalHeapHistory_V3", GlobalHeapHistory{}, {gc}},
    {"GCGlobalHeapHistory_V4", GlobalHeapHistory{}, {gc}},
    {"GCPerHeapHistory_V3", PerHeapHistory{}, {gc}},
    {"GCDynamicEvent", GcDynamic{}, {gc}},
    {"GCFinalizersEnd_V1", FinalizersEnd{}, {gc}},
    {"GCAllocationTick_V2", AllocationTick{}, {allocation, allocation_by_type}, recordings_only},
    {"GCAllocationTick_V3", AllocationTick{}, {allocation, allocation_by_type}},
    {"GCAllocationTick_V4", AllocationTick{}, {allocation, allocation_by_type}},
    // Never live: it crashes the app on an exception without a message.
    {"ExceptionThrown_V1", ExceptionThrown{}, {exceptions}, recordings_only},
    {"ExceptionCatchStart", ExceptionCatch{}, {exceptions, exceptions_by_method}},
    // Starts are needed only where the stop has no duration, before .NET Core 3.
    {"ContentionStart_V1", ContentionStart{}, {}, recordings_only},
    {"ContentionStop", ContentionStop{}, {contention}, recordings_only},
    {"ContentionStop_V1", ContentionStop{}, {contention}},
    {"MethodJittingStarted_V1", JitStart{}, {jit}},
    {"MethodLoad_V1", MethodLoad{}, {jit}},
    {"MethodLoad_V2", MethodLoad{}, {jit}},
    {"MethodLoadVerbose_V1", MethodLoad{}, {jit}},
    {"MethodLoadVerbose_V2", MethodLoad{}, {jit}},
    {"ThreadCreated", ThreadCreated{}, {threads}},
    {"ThreadPoolWorkerThreadStart", PoolWorkers{}, {thread_pool}},
    {"ThreadPoolWorkerThreadStop", PoolWorkers{}, {thread_pool}},
    {"ThreadPoolWorkerThreadAdjustmentAdjustment", PoolAdjustment{}, {thread_pool}},
    {"AssemblyLoad_V1", AssemblyLoad{}, {assemblies}},
    {"ModuleLoad_V2", ModuleLoad{}, {}, recordings_only},
    {"RuntimeInformationStart", RuntimeStart{}, {}},
});

/// These two name a process, and so are needed whatever is turned off.
bool identifies_process(const EventType& type) {
  return std::holds_alternative<RuntimeStart>(type.blank) ||
         std::holds_alternative<AssemblyLoad>(type.blank);
}

struct NameLister : ByName {
  std::vector<std::string_view> names;
  void operator()(std::string_view name, const auto& /*member*/) { names.push_back(name); }
};

}  // namespace

const EventType* find_event_type(std::string_view name) {
  if (!name.starts_with(provider)) {
    return nullptr;
  }
  name.remove_prefix(provider.size());
  const auto* found = std::ranges::find(event_types, name, &EventType::name);
  return found == event_types.end() ? nullptr : found;
}

std::vector<Tracepoint> tracepoints_for(Families families) {
  std::vector<Tracepoint> tracepoints;
  const auto enable = [&](std::string_view name, std::string filter = {}) {
    tracepoints.push_back({std::string{provider}.append(name), std::move(filter)});
  };
  for (const EventType& type : event_types) {
    if (type.live && (identifies_process(type) || !(type.feeds & families).empty())) {
      enable(type.name);
    }
  }
  // The GC takes its own switches from two markers. The first is never fired. The second turns on
  // allocation ticks; server GC fires it a hundred times a collection, so nothing passes its
  // filter.
  const bool ticks = families.has(allocation) || families.has(allocation_by_type);
  if (ticks || families.has(gc)) {
    enable("GCStart");
  }
  if (ticks) {
    enable("GCJoin_V2", "$ctx.vpid == 0");
  }
  return tracepoints;
}

std::vector<std::string_view> field_names(Payload payload) {
  NameLister lister;
  std::visit([&](auto& event) { event.fields(lister); }, payload);
  return lister.names;
}

}  // namespace clrtap::clr
