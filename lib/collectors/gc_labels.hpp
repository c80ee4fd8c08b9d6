#pragma once

#include "collectors/collector.hpp"

/// The label values that the GC metrics share, in the order of the runtime's enums.
namespace clrtap::collectors::gc_labels {

inline constexpr auto generations = label_values("gen0", "gen1", "gen2");
inline constexpr auto reasons = label_values(
    "small_allocation", "induced", "low_memory", "empty", "large_allocation", "out_of_soh_space",
    "out_of_loh_space", "induced_not_forced", "stress", "low_memory_blocking", "induced_compacting",
    "host_low_memory", "provisional_full", "host_low_memory_blocking", "background_tuning_soh",
    "background_tuning_loh", "background_stepping", "induced_aggressive", "unknown");
inline constexpr auto kinds = label_values("blocking", "background", "foreground", "unknown");

inline constexpr std::array by_generation{Label{"gc_heap_generation", generations}};

constexpr std::uint32_t background_kind = 1;
/// An index past the end of every list above. Such an index selects the list's last value.
constexpr std::uint32_t unknown = 255;

}  // namespace clrtap::collectors::gc_labels
