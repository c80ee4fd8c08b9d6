#include "collectors/allocation.hpp"

#include "collectors/names.hpp"

namespace clrtap::collectors {

constexpr auto heaps = label_values("soh", "loh", "poh", "unknown");
constexpr std::array by_heap{Label{"heap", heaps}};
constexpr Metric allocated_bytes{
    .name = "dotnet_gc_heap_total_allocated_bytes_total",
    .graphite = "gc.allocated_bytes",
    .help = "Bytes allocated, which the runtime reports about every 100 kB (GCAllocationTick).",
    .labels = by_heap};

constexpr std::array by_object_type{Label{"object_type"}};
constexpr Metric allocated_bytes_by_type{
    .name = "dotnet_gc_sampled_allocated_bytes_total",
    .graphite = "gc.allocated_bytes_by_type",
    .help = "Bytes allocated, each 100 kB charged to the type of the object that completed it.",
    .labels = by_object_type};

AllocationCollector::AllocationCollector(const Settings& settings)
    : Collector{settings}, bytes_{*this, allocated_bytes} {}

void AllocationCollector::start_at_zero() {
  bytes_.start_each(2);  // Not the pinned heap, which .NET Core 3.1 lacks.
}

AllocationByTypeCollector::AllocationByTypeCollector(const Settings& settings)
    : Collector{settings}, bytes_{*this, allocated_bytes_by_type, type_label} {}

}  // namespace clrtap::collectors
