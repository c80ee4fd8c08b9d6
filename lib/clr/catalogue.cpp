#include "clr/catalogue.hpp"

#include <fmt/core.h>

#include "clr/field_readers.hpp"

namespace clrtap::clr {
namespace {

constexpr unsigned never_live = ~0U;

using enum Family;

// Before adding a live event with a string field, check that the runtime cannot pass a null string:
// converting one to UTF-8 crashes the app. The live events below get their strings from
// SString::GetUnicode(), which returns "" for an empty string.
// clang-format off
constexpr auto catalogue = std::to_array<EventType>({
    {"GCStart", 1, {1, 2, 2}, GcStart{}, {gc}, keyword::gc},
    {"GCEnd", 2, {1}, GcEnd{}, {gc}, keyword::gc},
    {"GCSuspendEEBegin", 9, {1}, SuspendBegin{}, {gc}, keyword::gc},
    {"GCSuspendEEEnd", 8, {1}, SuspendEnd{}, {gc}, keyword::gc},
    {"GCRestartEEEnd", 3, {1}, RestartEnd{}, {gc}, keyword::gc},
    {"GCHeapStats", 4, {1, 2}, HeapStats{}, {gc}, keyword::gc},
    {"GCGlobalHeapHistory", 205, {2, 4}, GlobalHeapHistory{}, {gc}, keyword::gc},
    {"GCPerHeapHistory", 204, {3}, PerHeapHistory{}, {gc}, keyword::gc},
    {"GCDynamicEvent", 39, {0}, GcDynamic{}, {gc}, keyword::gc},
    {"GCFinalizersEnd", 13, {1}, FinalizersEnd{}, {gc}, keyword::gc},
    {"GCAllocationTick", 10, {2, 4, 3}, AllocationTick{}, {allocation, allocation_by_type},
     keyword::gc, verbose_level},
    // Its tracepoint crashes the app on an exception without a message.
    {"ExceptionThrown", 80, {1, 1, never_live}, ExceptionThrown{}, {exceptions},
     keyword::exception, error_level},
    {"ExceptionCatchStart", 250, {0}, ExceptionCatch{}, {exceptions, exceptions_by_method},
     keyword::exception},
    // Starts are needed only where the stop has no duration, before .NET Core 3.
    {"ContentionStart", 81, {1, 1, never_live}, ContentionStart{}, {}, keyword::contention},
    {"ContentionStop", 91, {0, 1, 1}, ContentionStop{}, {contention}, keyword::contention},
    {"MethodJittingStarted", 145, {0, 1, 1}, JitStart{}, {jit}, keyword::jit, verbose_level},
    {"MethodLoad", 141, {0, 2, 1}, MethodLoad{}, {jit}, keyword::jit},
    {"MethodLoadVerbose", 143, {0, 2, 1}, MethodLoad{}, {jit}, keyword::jit},
    {"ThreadCreated", 85, {0}, ThreadCreated{}, {threads}, keyword::threading},
    {"ThreadPoolWorkerThreadStart", 50, {0}, PoolWorkers{}, {thread_pool}, keyword::threading},
    {"ThreadPoolWorkerThreadStop", 51, {0}, PoolWorkers{}, {thread_pool}, keyword::threading},
    {"ThreadPoolWorkerThreadAdjustmentAdjustment", 55, {0}, PoolAdjustment{}, {thread_pool},
     keyword::threading},
    {"AssemblyLoad", 154, {1}, AssemblyLoad{}, {assemblies}, keyword::loader},
    {"ModuleLoad", 152, {2, 2, never_live}, ModuleLoad{}, {}, keyword::loader},
    {"RuntimeInformationStart", 187, {0}, RuntimeStart{}, {}},
});
// clang-format on

std::string tracepoint_name(std::string_view event, unsigned version = 0) {
  return fmt::format("DotNETRuntime:{}{}", event, version == 0 ? "" : fmt::format("_V{}", version));
}

struct NameLister : ByName {
  std::vector<std::string_view> names;
  void operator()(std::string_view name, const auto& /*member*/) { names.push_back(name); }
};

}  // namespace

std::span<const EventType> event_types() { return catalogue; }

const EventType* find_event_type(std::string_view tracepoint, bool live_only) {
  for (const EventType& type : catalogue) {
    const auto [oldest, newest, live_from] = type.versions;
    for (unsigned version = live_only ? live_from : oldest; version <= newest; ++version) {
      if (tracepoint == tracepoint_name(type.name, version)) {
        return &type;
      }
    }
  }
  return nullptr;
}

std::vector<Tracepoint> tracepoints_for(Families families) {
  std::vector<Tracepoint> tracepoints;
  for (const EventType& type : catalogue) {
    // RuntimeStart and AssemblyLoad identify a process, so they are enabled for any families.
    if (type.is<RuntimeStart>() || type.is<AssemblyLoad>() || !(type.feeds & families).empty()) {
      for (unsigned version = type.versions.live_from; version <= type.versions.newest; ++version) {
        tracepoints.push_back({tracepoint_name(type.name, version)});
      }
    }
  }
  // The GC decides whether to write its events by looking at two other tracepoints. Enabling the
  // unversioned GCStart, which never fires, turns the events on. Enabling GCJoin_V2 adds allocation
  // ticks; server GC fires GCJoin_V2 a hundred times a collection, so its filter rejects every
  // event.
  if (families.need_allocation_ticks() || families.has(gc)) {
    tracepoints.push_back({tracepoint_name("GCStart")});
  }
  if (families.need_allocation_ticks()) {
    tracepoints.push_back({tracepoint_name("GCJoin", 2), "$ctx.vpid == 0"});
  }
  return tracepoints;
}

std::vector<std::string_view> field_names(Payload payload) {
  NameLister lister;
  std::visit([&](auto& event) { event.fields(lister); }, payload);
  return lister.names;
}

}  // namespace clrtap::clr
