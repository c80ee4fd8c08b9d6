#include "sources/recording/event_feed.hpp"

#include <algorithm>

namespace clrtap::recording {
namespace {

using clr::Family;

template <class... Events>
bool has_all(const EventFeed::Description& description) {
  return (std::ranges::any_of(description.types, &clr::EventType::is<Events>) && ...);
}

}  // namespace

EventFeed::EventFeed(const Description& description, Sink& sink)
    : sink_{sink}, has_pid_{description.has_pid} {
  read_environment(description);
  note_recorded_families(description);
  adapt_to_missing_contexts(description);
}

void EventFeed::read_environment(const Description& description) {
  const auto number = [&](const char* name) {
    return static_cast<std::uint32_t>(
        std::strtoul(description.environment(name).c_str(), nullptr, 10));
  };
  const std::string host = description.environment("hostname");
  event_.origin.process.host = sink_.host_named(host.empty() ? "unknown" : host);
  event_.origin.process.pid = number("vpid");  // Only with per-PID buffers.
  if (description.environment("tracer_buffering_scheme") == "uid") {
    event_.origin.user = number("tracer_buffering_id");
  }
  if (number("architecture_bit_width") == 32) {
    pointer_size_ = 4;
  }
}

/// Tells the sink which families were recorded, judging by the enabled tracepoints that the
/// metadata lists. A family's series may start at zero only if every event behind them was enabled.
void EventFeed::note_recorded_families(const Description& description) {
  clr::Families families;
  for (const clr::EventType* type : description.types) {
    families = families | type->feeds;
  }
  families.set(Family::gc, has_all<clr::GcStart, clr::SuspendBegin, clr::RestartEnd>(description));
  families.set(Family::jit, has_all<clr::JitStart, clr::MethodLoad>(description));
  // Allocation ticks also depend on runtime settings that the trace does not show, so the family
  // counts as recorded only once a tick has arrived.
  families.set(Family::allocation, false);
  sink_.note_recorded(event_.origin.process.host, families);
}

void EventFeed::adapt_to_missing_contexts(const Description& description) {
  if (!has_pid_ && event_.origin.process.pid == 0) {
    sink_.warn("the trace has no vpid context, so a host's processes count as one, with pid 0");
    wants_runtime_starts_ = false;  // Each RuntimeStart would reset the shared counters.
  }
  if (!description.has_thread) {
    sink_.warn("the trace has no vtid context, so pauses and JIT times that overlap may be wrong");
    // A catch cannot be matched with its throw, so the exception would count twice.
    wants_catches_ = !has_all<clr::ExceptionThrown>(description);
  }
}

bool EventFeed::wants(const clr::EventType& type) const {
  return (wants_runtime_starts_ || !type.is<clr::RuntimeStart>()) &&
         (wants_catches_ || !type.is<clr::ExceptionCatch>());
}

void EventFeed::deliver(const Contexts& contexts, Nanos time, Nanos unbroken_since) {
  clr::Origin& origin = event_.origin;
  if (has_pid_) {
    origin.process.pid = static_cast<std::uint32_t>(contexts.pid);
  }
  origin.process.pid_namespace = contexts.pid_namespace;
  origin.thread = static_cast<std::uint32_t>(contexts.thread);
  origin.time = time;
  origin.unbroken_since = unbroken_since;
  if (!has_seen_tick_ && std::holds_alternative<clr::AllocationTick>(event_.payload)) {
    has_seen_tick_ = true;
    sink_.note_recorded(origin.process.host, {Family::allocation});
  }
  sink_.on_event(event_);
}

}  // namespace clrtap::recording
