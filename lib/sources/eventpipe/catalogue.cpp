#include "sources/eventpipe/catalogue.hpp"

#include "clr/field_readers.hpp"
#include "clr/tracepoints.hpp"

namespace clrtap::eventpipe {
namespace {

constexpr std::string_view runtime_provider = "Microsoft-Windows-DotNETRuntime";
constexpr std::string_view counter_provider = "System.Runtime";

constexpr std::uint64_t gc_keyword = 0x1;
constexpr std::uint64_t loader_keyword = 0x8;
constexpr std::uint64_t jit_keyword = 0x10;
constexpr std::uint64_t contention_keyword = 0x4000;
constexpr std::uint64_t exception_keyword = 0x8000;
constexpr std::uint64_t threading_keyword = 0x10000;

constexpr std::uint32_t error_level = 2;
constexpr std::uint32_t info_level = 4;
constexpr std::uint32_t verbose_level = 5;

constexpr std::uint32_t gc_start_id = 1;
constexpr std::uint32_t gc_join_id = 203;
constexpr std::uint32_t exception_thrown_id = 80;
constexpr std::uint32_t exception_catch_id = 250;
constexpr std::uint32_t runtime_start_id = 187;

/// An event of the runtime's manifest. EventPipe sends its number where LTTng sends its name.
struct Numbered {
  std::uint32_t id;
  std::uint32_t oldest_version;  // That has the fields which are read.
  std::string_view name;
  std::uint64_t keyword;
  std::uint32_t level = info_level;

  [[nodiscard]] const clr::EventType& type() const {
    return *clr::find_event_type(std::string{"DotNETRuntime:"}.append(name));
  }
};

constexpr auto numbered_events = std::to_array<Numbered>({
    {gc_start_id, 1, "GCStart_V2", gc_keyword},
    {2, 1, "GCEnd_V1", gc_keyword},
    {3, 1, "GCRestartEEEnd_V1", gc_keyword},
    {4, 1, "GCHeapStats_V1", gc_keyword},
    {8, 1, "GCSuspendEEEnd_V1", gc_keyword},
    {9, 1, "GCSuspendEEBegin_V1", gc_keyword},
    {10, 2, "GCAllocationTick_V3", gc_keyword, verbose_level},
    {13, 1, "GCFinalizersEnd_V1", gc_keyword},
    {39, 0, "GCDynamicEvent", gc_keyword},
    {50, 0, "ThreadPoolWorkerThreadStart", threading_keyword},
    {51, 0, "ThreadPoolWorkerThreadStop", threading_keyword},
    {55, 0, "ThreadPoolWorkerThreadAdjustmentAdjustment", threading_keyword},
    {exception_thrown_id, 1, "ExceptionThrown_V1", exception_keyword, error_level},
    {85, 0, "ThreadCreated", threading_keyword},
    {91, 0, "ContentionStop_V1", contention_keyword},
    {141, 0, "MethodLoad_V1", jit_keyword},
    {143, 0, "MethodLoadVerbose_V1", jit_keyword},
    {145, 0, "MethodJittingStarted_V1", jit_keyword, verbose_level},
    {154, 1, "AssemblyLoad_V1", loader_keyword},
    {runtime_start_id, 0, "RuntimeInformationStart", 0},
    {204, 3, "GCPerHeapHistory_V3", gc_keyword},
    {205, 2, "GCGlobalHeapHistory_V2", gc_keyword},
    {exception_catch_id, 0, "ExceptionCatchStart", exception_keyword},
});

template <class Event>
bool read_packed(std::string_view bytes, std::size_t pointer_size, clr::Payload& payload,
                 std::string& scratch) {
  clr::PackedReader reader{bytes, pointer_size, scratch};
  payload.emplace<Event>().fields(reader);
  return reader.complete();
}

/// Every session gets the counters, needed or not. A runtime notices that its reader has gone only
/// when a write fails, so a silent session would stay for good; and a handover is timed by them.
Request request(Role role, const ipc::Provider& runtime) {
  static_assert(poll_interval == second);
  Request made{role, {{counter_provider, 0, info_level, "EventCounterIntervalSec=1"}}};
  if (runtime.keywords != 0 || role == Role::gate) {
    made.providers.push_back(runtime);
  }
  return made;
}

bool needs_ticks(clr::Families families) {
  return families.has(clr::Family::allocation) || families.has(clr::Family::allocation_by_type);
}

/// Whenever a session starts or stops, the GC's own switches become the union of all sessions'
/// keywords and the highest of their levels. LTTng's markers put them right only at the next
/// collection, so the sessions must between them keep these on. Nothing if LTTng needs neither.
std::optional<ipc::Provider> gc_switches(clr::Families families) {
  if (!needs_ticks(families) && !families.has(clr::Family::gc)) {
    return std::nullopt;
  }
  const std::uint32_t level = needs_ticks(families) ? verbose_level : info_level;
  return ipc::Provider{runtime_provider, gc_keyword, level, {}, std::set<std::uint32_t>{}};
}

ipc::Provider whole_catalogue(clr::Families families) {
  ipc::Provider provider{.name = runtime_provider, .only = std::set<std::uint32_t>{}};
  for (const Numbered& event : numbered_events) {
    if (!(event.type().feeds & families).empty()) {
      provider.keywords |= event.keyword;
      provider.level = std::max(provider.level, event.level);
      provider.only->insert(event.id);
    }
  }
  // As with LTTng, each collection takes the GC's own switches from two markers.
  if (needs_ticks(families)) {
    provider.only->insert({gc_start_id, gc_join_id});
  }
  return provider;
}

}  // namespace

std::vector<Request> sessions_for(bool has_lttng, clr::Families families, unsigned major_version) {
  if (!has_lttng) {
    return {request(Role::everything, whole_catalogue(families))};
  }
  const auto if_on = [&](clr::Family family, std::uint64_t keyword) {
    return families.has(family) ? keyword : 0;
  };
  // A session has one level. At the gate's, each exception would cost four events instead of one.
  ipc::Provider throws{runtime_provider, if_on(clr::Family::exceptions, exception_keyword),
                       error_level};
  if (major_version >= 10) {
    // Rethrows show only by their catches, which this runtime can send without the rest.
    throws.level = info_level;
    throws.only = {exception_thrown_id, exception_catch_id};
  }
  const bool has_managed_lock = major_version >= 9;
  const std::uint64_t gated =
      if_on(clr::Family::thread_pool, threading_keyword) |
      if_on(clr::Family::contention, has_managed_lock ? contention_keyword : 0);
  ipc::Provider gate{runtime_provider, gated, info_level, {}, std::set<std::uint32_t>{}};
  const auto switches = gc_switches(families);
  if (switches) {
    // One has the keyword and the other the level, so the GC's events are written to neither.
    throws.keywords |= switches->keywords;
    gate.level = switches->level;
  }
  std::vector sessions{request(Role::supplement, throws)};
  if (gated != 0 || switches) {
    sessions.push_back(request(Role::gate, gate));
  }
  return sessions;
}

std::optional<Request> opener_for(bool has_lttng, clr::Families families) {
  const auto switches = has_lttng ? gc_switches(families) : std::nullopt;
  return switches ? std::optional{Request{Role::gate, {*switches}}} : std::nullopt;
}

PayloadReader reader_for(const EventClass& event_class, Role role) {
  if (role == Role::gate) {
    return nullptr;
  }
  if (event_class.provider == counter_provider && event_class.name == "EventCounters") {
    return read_packed<clr::PolledCounter>;
  }
  const auto* event = std::ranges::find(numbered_events, event_class.id, &Numbered::id);
  if (event_class.provider != runtime_provider || event == numbered_events.end() ||
      event_class.version < event->oldest_version) {
    return nullptr;
  }
  if (role == Role::supplement && event->keyword != exception_keyword) {
    return nullptr;
  }
  if (role == Role::everything && event->id == runtime_start_id) {
    return nullptr;  // After LTTng's copy, it would look like a new process with the same pid.
  }
  return std::visit(
      []<class Event>(const Event& /*blank*/) -> PayloadReader { return read_packed<Event>; },
      event->type().blank);
}

}  // namespace clrtap::eventpipe
