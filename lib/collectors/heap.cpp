#include "collectors/heap.hpp"

#include "base/archive.hpp"

namespace clrtap::collectors {

constexpr auto heap_parts = label_values("gen0", "gen1", "gen2", "loh", "poh");
constexpr std::array by_heap_part{Label{"gc_heap_generation", heap_parts}};

constexpr Metric heap_size{
    .name = "dotnet_gc_last_collection_heap_size_bytes",
    .graphite = "gc.heap_size_bytes",
    .kind = Kind::gauge,
    .help = "Size after the last collection, free space included (GCHeapStats).",
    .labels = by_heap_part};

constexpr Metric heap_fragmentation{
    .name = "dotnet_gc_last_collection_heap_fragmentation_size_bytes",
    .graphite = "gc.fragmentation_bytes",
    .kind = Kind::gauge,
    .help = "Free space between objects after the last collection (GCPerHeapHistory).",
    .labels = by_heap_part};

constexpr Metric promoted_bytes{.name = "dotnet_gc_promoted_bytes_total",
                                .graphite = "gc.promoted_bytes",
                                .help = "Bytes that have survived a collection (GCHeapStats).",
                                .labels = by_heap_part};

constexpr Metric committed_bytes{
    .name = "dotnet_gc_last_collection_memory_committed_size_bytes",
    .graphite = "gc.committed_bytes",
    .kind = Kind::gauge,
    .help = "Memory committed for the heap at the last collection, from .NET 8 (CommittedUsage)."};

constexpr Metric gen0_budget{
    .name = "dotnet_gc_gen0_budget_bytes",
    .graphite = "gc.gen0_budget_bytes",
    .kind = Kind::gauge,
    .help = "Bytes that may be allocated, over all heaps, before the next gen0 collection."};

constexpr Metric memory_load{
    .name = "dotnet_gc_memory_load_ratio",
    .graphite = "gc.memory_load_ratio",
    .kind = Kind::gauge,
    .help = "Share of the machine's or container's memory in use, when the GC last looked.",
    .unit = Unit::percent,
    .combine = metrics::Combine::max};

constexpr Metric pinned_objects{
    .name = "dotnet_gc_pinned_objects",
    .graphite = "gc.pinned_objects",
    .kind = Kind::gauge,
    .help = "Pinned objects that the last collection met (GCHeapStats)."};

constexpr Metric gc_handles{.name = "dotnet_gc_handles",
                            .graphite = "gc.handles",
                            .kind = Kind::gauge,
                            .help = "GC handles in use at the last collection (GCHeapStats)."};

HeapCollector::HeapCollector(const Settings& settings)
    : Collector{settings},
      size_{*this, heap_size},
      fragmentation_{*this, heap_fragmentation},
      promoted_{*this, promoted_bytes},
      committed_{*this, committed_bytes},
      gen0_budget_{*this, gen0_budget},
      memory_load_{*this, memory_load},
      pinned_{*this, pinned_objects},
      handles_{*this, gc_handles} {}

void HeapCollector::on(const Origin& origin, const clr::HeapStats& stats) {
  for (std::uint32_t part = 0; part < clr::generation_count; ++part) {
    if (stats.size[part] != clr::HeapStats::absent) {
      size_.set(origin.time, stats.size[part], {part});
      promoted_.add(origin.time, stats.promoted[part], {part});
    }
  }
  pinned_.set(origin.time, stats.pinned_objects);
  handles_.set(origin.time, stats.handles);
}

void HeapCollector::on(const Origin& origin, const clr::GlobalHeapHistory& history) {
  gen0_budget_.set(origin.time, history.gen0_budget * history.heaps);
  // Zero means that the GC did not measure the load this time.
  if (history.memory_load_percent != 0) {
    memory_load_.set(origin.time, history.memory_load_percent);
  }
  history_time_ = origin.time;
  heaps_remaining_ = history.heaps;
  free_space_ = {};
}

void HeapCollector::on(const Origin& origin, const clr::PerHeapHistory& history) {
  if (heaps_remaining_ == 0 || !origin.follows(history_time_)) {
    return;
  }
  --heaps_remaining_;
  for (std::uint32_t part = 0; part < std::min<std::size_t>(history.count, free_space_.size());
       ++part) {
    free_space_[part] +=
        history.after[part].free_list.value + history.after[part].free_objects.value;
    if (heaps_remaining_ == 0) {
      fragmentation_.set(origin.time, free_space_[part], {part});
    }
  }
}

void HeapCollector::on(const Origin& origin, const clr::GcDynamic& event) {
  if (event.is_committed_usage()) {
    // The two parts that GCMemoryInfo.TotalCommittedBytes adds up.
    committed_.set(origin.time, event.committed_in_use + event.committed_free);
  }
}

void HeapCollector::persist_state(Archive& archive) {
  archive.fields(1, history_time_, heaps_remaining_, free_space_);
}

}  // namespace clrtap::collectors
