#pragma once

#include <map>

#include "collectors/collector.hpp"
#include "incidents/excerpt.hpp"

namespace clrtap::incidents {

/// What one process did during an incident.
struct Activity {
  /// Allocation is summed for each `step`. During the `lead_up` to the trigger it is also summed by
  /// type.
  static constexpr Nanos step = 250 * millisecond;
  static constexpr Nanos lead_up = 10 * second;

  struct Heap {
    std::uint64_t size = 0;
    std::uint64_t promoted = 0;
  };

  std::vector<collectors::Pause> pauses;
  std::map<std::uint32_t, Nanos> collection_ends;  // By number.
  std::map<Nanos, Heap> heaps;                     // After each collection.
  std::map<Nanos, std::uint64_t> allocated;        // By the start of the step.
  std::map<std::string, std::uint64_t, std::less<>> allocated_in_lead_up;

  /// Null if the trace does not have the end of that collection.
  [[nodiscard]] const Heap* heap_after(std::uint32_t collection) const;
};

std::map<clr::ProcessKey, Activity> activities_in(const Excerpt& excerpt, const Trigger& trigger);

}  // namespace clrtap::incidents
