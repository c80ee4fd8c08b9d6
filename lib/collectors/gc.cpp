#include "collectors/gc.hpp"

#include "base/archive.hpp"
#include "collectors/gc_labels.hpp"

namespace clrtap::collectors {

constexpr Metric collections{
    .name = "dotnet_gc_collections_total",
    .graphite = "gc.collections",
    .help = "Garbage collections, each under the oldest generation that it collected (GCStart).",
    .labels = gc_labels::by_generation};

constexpr std::array reason_and_kind{Label{"reason", gc_labels::reasons},
                                     Label{"kind", gc_labels::kinds}};
constexpr Metric collections_by_reason{
    .name = "dotnet_gc_collections_by_reason_total",
    .graphite = "gc.collections_by_reason",
    .help = "Garbage collections by cause. Foreground ones run during a background one (GCStart).",
    .labels = reason_and_kind};

constexpr Metric compacting_collections{
    .name = "dotnet_gc_compacting_collections_total",
    .graphite = "gc.compacting_collections",
    .help = "Garbage collections that compacted the heap (GCGlobalHeapHistory).",
    .labels = gc_labels::by_generation};

constexpr Metric missed_collections{
    .name = "dotnet_gc_missed_collections_total",
    .graphite = "gc.missed_collections",
    .help = "Garbage collections whose events were lost, from jumps in the runtime's numbering."};

constexpr Metric background_duration{
    .name = "dotnet_gc_background_duration_seconds",
    .graphite = "gc.background_duration",
    .kind = Kind::histogram,
    .help = "Time from start to end of a background collection, while the app mostly runs.",
    .bounds = metrics::decade_bounds};

constexpr Metric last_collection_time{
    .name = "dotnet_gc_last_collection_timestamp_seconds",
    .graphite = "gc.last_collection_timestamp",
    .kind = Kind::gauge,
    .help = "Unix time at which the last garbage collection ended (GCEnd).",
    .unit = Unit::instant,
    .combine = metrics::Combine::max};

constexpr Metric finalizers_run{.name = "dotnet_gc_finalizers_run_total",
                                .graphite = "gc.finalizers_run",
                                .help = "Finalizers that have run (GCFinalizersEnd)."};

GcCollector::GcCollector(const Settings& settings)
    : Collector{settings},
      collections_{*this, collections},
      by_reason_{*this, collections_by_reason},
      compacting_{*this, compacting_collections},
      missed_{*this, missed_collections},
      background_duration_{*this, background_duration},
      last_time_{*this, last_collection_time},
      finalizers_{*this, finalizers_run} {}

void GcCollector::count(Nanos time, const clr::GcStart& start) {
  collections_.add(time, 1, {start.generation});
  by_reason_.add(time, 1, {start.reason, start.kind});
  if (last_number_ == 0) {
    collections_.start_each(gc_labels::generations.size());
  } else if (start.number > last_number_ + 1) {
    missed_.add(time, start.number - last_number_ - 1);
  }
  last_number_ = std::max(last_number_, start.number);
  last_number_time_ = std::max(last_number_time_, time);
}

void GcCollector::on(const Origin& origin, const clr::GcStart& start) {
  if (start.number <= last_number_ && origin.time < last_number_time_) {
    // A late event from a stalled stream. The collection is already counted, by its GcEnd or as
    // missed.
    return;
  }
  count(origin.time, start);
  if (start.kind == gc_labels::background_kind) {
    background_number_ = start.number;
    background_start_ = origin.time;
  }
}

void GcCollector::on(const Origin& origin, const clr::GcEnd& end) {
  last_time_.set(origin.time, origin.time);
  // A stand-in for GcStart, which is missing for the first collection that a new session sees, and
  // for every collection of an app without EnableEventLog.
  const clr::GcStart unseen{{}, end.number, end.generation, gc_labels::unknown, gc_labels::unknown};
  if (end.number == background_number_) {
    if (background_start_ == never) {
      count(origin.time, unseen);
    } else if (origin.follows(background_start_)) {
      background_duration_.observe(origin.time, origin.time - background_start_);
    }
    background_number_ = 0;
  } else if (end.number > last_number_) {
    if (last_number_ != 0 && end.number == last_number_ + 2 && background_number_ == 0) {
      // The number in between may be a background collection that is still running.
      background_number_ = ++last_number_;
      background_start_ = never;
    }
    count(origin.time, unseen);
  }
}

void GcCollector::on(const Origin& origin, const clr::GlobalHeapHistory& history) {
  constexpr std::uint32_t compaction = 2;
  if ((history.mechanisms & compaction) != 0) {
    compacting_.add(origin.time, 1, {history.generation});
  }
}

void GcCollector::on(const Origin& origin, const clr::FinalizersEnd& finalizers) {
  finalizers_.add(origin.time, finalizers.count);
}

void GcCollector::start_at_zero() {
  collections_.start_each(gc_labels::generations.size());
  by_reason_.start_each(2);  // Small allocation and induced, both blocking.
}

void GcCollector::persist_state(Archive& archive) {
  archive.fields(1, last_number_, last_number_time_, background_number_, background_start_);
}

}  // namespace clrtap::collectors
