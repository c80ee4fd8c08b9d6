#include "sources/eventpipe/requests.hpp"

#include "clr/catalogue.hpp"
#include "clr/field_readers.hpp"

namespace clrtap::eventpipe {
namespace {

using clr::info_level;
using clr::runtime_provider;
namespace keyword = clr::keyword;

constexpr std::string_view counter_provider = "System.Runtime";

template <class Event>
std::uint32_t id_of() {
  return std::ranges::find_if(clr::event_types(), &clr::EventType::is<Event>)->id;
}

template <class Event>
bool read_packed(std::string_view bytes, std::size_t pointer_size, clr::Payload& payload,
                 std::string& scratch) {
  clr::PackedReader reader{bytes, pointer_size, scratch};
  payload.emplace<Event>().fields(reader);
  return reader.complete();
}

/// Builds a session's request, which always includes the polled counters. A runtime notices that
/// its reader has gone only when a write fails, so a silent session would never end. A Splice also
/// uses the counters' times.
Request request(Role role, const ipc::Provider& runtime) {
  static_assert(poll_interval == second);
  Request made{role, {{counter_provider, 0, info_level, "EventCounterIntervalSec=1"}}};
  if (runtime.keywords != 0 || role == Role::gate) {
    made.providers.push_back(runtime);
  }
  return made;
}

/// The keyword and level that keep the GC's events flowing to LTTng, or nullopt if LTTng needs
/// none. Whenever a session starts or stops, the runtime resets the GC's switches to the union of
/// all sessions' keywords and the highest of their levels. LTTng's tracepoints restore the switches
/// only at the next collection, so the sessions together must keep them on.
std::optional<ipc::Provider> gc_switches(clr::Families families) {
  if (!families.need_allocation_ticks() && !families.has(clr::Family::gc)) {
    return std::nullopt;
  }
  const std::uint32_t level = families.need_allocation_ticks() ? clr::verbose_level : info_level;
  return ipc::Provider{runtime_provider, keyword::gc, level, {}, std::set<std::uint32_t>{}};
}

ipc::Provider whole_catalogue(clr::Families families) {
  ipc::Provider provider{.name = runtime_provider, .only = std::set<std::uint32_t>{}};
  for (const clr::EventType& type : clr::event_types()) {
    if (!(type.feeds & families).empty()) {
      provider.keywords |= type.keyword;
      provider.level = std::max<std::uint32_t>(provider.level, type.level);
      provider.only->insert(type.id);
    }
  }
  // As with LTTng, the GC writes allocation ticks only if GCStart and GCJoin are enabled.
  if (families.need_allocation_ticks()) {
    constexpr std::uint32_t gc_join_id = 203;
    provider.only->insert({id_of<clr::GcStart>(), gc_join_id});
  }
  return provider;
}

}  // namespace

Plan plan_for(sources::Share share, clr::Families families, const ipc::SessionOptions& options) {
  if (share == sources::Share::everything) {
    return {share, {request(Role::live, whole_catalogue(families))}, std::nullopt, options};
  }
  const auto if_on = [&](clr::Family family, std::uint64_t keywords) {
    return families.has(family) ? keywords : 0;
  };
  // Throws get their own session, because a session has only one level. At the gate's level, each
  // exception would cost four events instead of one.
  ipc::Provider throws{runtime_provider, if_on(clr::Family::exceptions, keyword::exception),
                       clr::error_level};
  if (options.major_version >= 10) {
    // A rethrow is visible only by its catch. From .NET 10, a filter can select throws and catches
    // alone.
    throws.level = info_level;
    throws.only = {id_of<clr::ExceptionThrown>(), id_of<clr::ExceptionCatch>()};
  }
  const bool has_managed_lock = options.major_version >= 9;
  const std::uint64_t gated =
      if_on(clr::Family::thread_pool, keyword::threading) |
      if_on(clr::Family::contention, has_managed_lock ? keyword::contention : 0);
  ipc::Provider gate{runtime_provider, gated, info_level, {}, std::set<std::uint32_t>{}};
  Plan plan{.share = share, .options = options};
  if (const auto switches = gc_switches(families)) {
    // One session has the GC's keyword and the other its level. That keeps the switches on, and
    // neither session receives the GC's events.
    throws.keywords |= switches->keywords;
    gate.level = switches->level;
    plan.opener = Request{Role::gate, {*switches}};
  }
  plan.requests = {request(Role::live, throws)};
  if (gated != 0 || plan.opener) {
    plan.requests.push_back(request(Role::gate, gate));
  }
  return plan;
}

PayloadReader reader_for(const EventClass& event_class, Role role) {
  if (role == Role::gate) {
    return nullptr;
  }
  if (event_class.provider == counter_provider && event_class.name == "EventCounters") {
    return read_packed<clr::PolledCounter>;
  }
  const auto type = std::ranges::find(clr::event_types(), event_class.id, &clr::EventType::id);
  if (event_class.provider != runtime_provider || type == clr::event_types().end() ||
      event_class.version < type->versions.oldest) {
    return nullptr;
  }
  // A live RuntimeStart would follow LTTng's copy, and look like a new process with the same pid.
  if (type->feeds.empty() && !(role == Role::recording && type->is<clr::RuntimeStart>())) {
    return nullptr;
  }
  return std::visit(
      []<class Event>(const Event& /*blank*/) -> PayloadReader { return read_packed<Event>; },
      type->blank);
}

}  // namespace clrtap::eventpipe
