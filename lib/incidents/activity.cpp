#include "incidents/activity.hpp"

#include <algorithm>

#include "collectors/names.hpp"
#include "collectors/pauses.hpp"

namespace clrtap::incidents {
namespace {

constexpr std::size_t max_types = 10'000;

/// Finds the pauses with the collector that the daemon uses, so that the report and the metrics
/// agree.
std::vector<collectors::Pause> pauses_among(std::vector<clr::Event>& events) {
  std::ranges::stable_sort(events, {}, [](const clr::Event& event) { return event.origin.time; });
  std::vector<collectors::Pause> pauses;
  const collectors::Settings settings;
  collectors::PauseCollector collector{settings};
  collector.on_pause = [&](const collectors::Pause& pause) { pauses.push_back(pause); };
  for (const clr::Event& event : events) {
    std::visit(
        [&](const auto& payload) {
          if constexpr (requires { collector.on(event.origin, payload); }) {
            collector.on(event.origin, payload);
          }
        },
        event.payload);
  }
  return pauses;
}

bool is_pause_event(const clr::Event& event) {
  return std::visit(
      [](const auto& payload) {
        return requires(collectors::PauseCollector& pauses) { pauses.on(clr::Origin{}, payload); };
      },
      event.payload);
}

Activity::Heap heap_of(const clr::HeapStats& stats) {
  Activity::Heap heap;
  for (std::size_t part = 0; part < clr::generation_count; ++part) {
    heap.size += stats.size[part] == clr::HeapStats::absent ? 0 : stats.size[part];
    heap.promoted += stats.promoted[part];
  }
  return heap;
}

}  // namespace

const Activity::Heap* Activity::heap_after(std::uint32_t collection) const {
  const auto end = collection_ends.find(collection);
  const auto heap = end == collection_ends.end() ? heaps.end() : heaps.lower_bound(end->second);
  return heap == heaps.end() ? nullptr : &heap->second;
}

std::map<clr::ProcessKey, Activity> activities_in(const Excerpt& excerpt, const Trigger& trigger) {
  std::map<clr::ProcessKey, Activity> activities;
  std::map<clr::ProcessKey, std::vector<clr::Event>> pause_events;
  excerpt.for_each_event([&](const clr::Event& event) {
    const Nanos time = event.origin.time;
    Activity& activity = activities[event.origin.process];
    if (is_pause_event(event)) {
      pause_events[event.origin.process].push_back(event);
    }
    if (const auto* end = std::get_if<clr::GcEnd>(&event.payload)) {
      activity.collection_ends[end->number] = time;
    } else if (const auto* stats = std::get_if<clr::HeapStats>(&event.payload)) {
      activity.heaps[time] = heap_of(*stats);
    } else if (const auto* tick = std::get_if<clr::AllocationTick>(&event.payload)) {
      activity.allocated[time / Activity::step * Activity::step] += tick->bytes;
      auto& types = activity.allocated_in_lead_up;
      if (time <= trigger.start() && time + Activity::lead_up >= trigger.start()) {
        const std::string type = collectors::type_label(tick->type);
        const bool has_place = types.size() < max_types || types.contains(type);
        types[has_place ? type : std::string{metrics::other_names}] += tick->bytes;
      }
    }
  });
  for (auto& [process, events] : pause_events) {
    activities[process].pauses = pauses_among(events);
  }
  return activities;
}

}  // namespace clrtap::incidents
