#include "collectors/pauses.hpp"

#include "collectors/gc_labels.hpp"

namespace clrtap::collectors {

constexpr Metric pause_time{
    .name = "dotnet_gc_pause_time_seconds_total",
    .graphite = "gc.pause_seconds",
    .help = "Time for which the GC has stopped the app. Its rate is the paused share of time.",
    .unit = Unit::nanoseconds};

constexpr auto pause_bounds =
    std::to_array<Nanos>({50 * microsecond, 100 * microsecond, 250 * microsecond, 500 * microsecond,
                          millisecond, 2500 * microsecond, 5 * millisecond, 10 * millisecond,
                          25 * millisecond, 50 * millisecond, 100 * millisecond, 250 * millisecond,
                          500 * millisecond, second, 2500 * millisecond, 5 * second, 10 * second});
constexpr auto pause_generations = label_values("gen0", "gen1", "gen2", "unattributed");
constexpr std::array by_pause_generation{Label{"gc_heap_generation", pause_generations}};
constexpr Metric pause_duration{
    .name = "dotnet_gc_pause_duration_seconds",
    .graphite = "gc.pause_by_generation",
    .kind = Kind::histogram,
    .help = "Length of each GC pause (GCSuspendEEBegin to GCRestartEEEnd).",
    .labels = by_pause_generation,
    .bounds = pause_bounds};

constexpr Metric any_pause_duration{
    .graphite = "gc.pause",
    .kind = Kind::histogram,
    .help = "Length of each GC pause, of any generation: quantiles cannot be merged afterwards."};

constexpr Metric time_to_suspend{
    .name = "dotnet_gc_time_to_suspend_seconds",
    .graphite = "gc.time_to_suspend",
    .kind = Kind::histogram,
    .help = "The part of a GC pause spent stopping threads (GCSuspendEEBegin to GCSuspendEEEnd).",
    .bounds = metrics::decade_bounds};

constexpr std::uint32_t for_gc = 1;
constexpr std::uint32_t for_gc_preparation = 6;
constexpr auto suspend_reasons =
    label_values("other", "gc", "unload", "rejit", "shutdown", "debugger", "gc_preparation",
                 "debugger_sweep", "profiler", "unknown");
constexpr std::array by_suspend_reason{Label{"reason", suspend_reasons}};
constexpr Metric other_suspensions{
    .name = "dotnet_runtime_suspensions_total",
    .graphite = "suspensions",
    .help = "Stops of the app that were not for the GC (GCSuspendEEBegin).",
    .labels = by_suspend_reason};
constexpr Metric other_suspension_time{
    .name = "dotnet_runtime_suspension_time_seconds_total",
    .graphite = "suspension_seconds",
    .help = "Time for which the app was stopped other than for the GC.",
    .labels = by_suspend_reason,
    .unit = Unit::nanoseconds};

namespace {

bool is_for_gc(std::uint32_t reason) { return reason == for_gc || reason == for_gc_preparation; }

std::string_view name_of(std::span<const std::string_view> names, std::size_t position) {
  return names[std::min(position, names.size() - 1)];
}

}  // namespace

PauseCollector::PauseCollector(const Settings& settings)
    : Collector{settings},
      time_{*this, pause_time},
      by_generation_{*this, pause_duration},
      overall_{*this, any_pause_duration},
      time_to_suspend_{*this, time_to_suspend},
      other_count_{*this, other_suspensions},
      other_time_{*this, other_suspension_time} {}

void PauseCollector::on(const Origin& origin, const clr::SuspendBegin& begin) {
  open_.put(origin.thread, {.begin = origin.time, .reason = begin.reason});
  if (is_for_gc(begin.reason)) {
    suspending_thread_ = origin.thread;
  } else {
    other_count_.add(origin.time, 1, {begin.reason});
  }
}

void PauseCollector::on(const Origin& origin, const clr::SuspendEnd& /*end*/) {
  Suspension* suspension = open_.find(origin.thread);
  if (suspension != nullptr && is_for_gc(suspension->reason)) {
    suspension->suspended = origin.time;
    suspending_thread_ = origin.thread;
  }
}

void PauseCollector::on(const Origin& /*origin*/, const clr::GcStart& start) {
  // If a suspension has two GcStart events, the second collection causes the pause: the short one
  // that precedes a background collection, or the full one that follows a provisional one.
  if (Suspension* suspension = open_.find(suspending_thread_)) {
    suspension->collection = start;
  }
  if (start.kind == gc_labels::background_kind) {
    background_.collection = start;
  }
}

void PauseCollector::on(const Origin& /*origin*/, const clr::GcEnd& end) {
  if (end.number == background_.collection.number) {
    background_ = {};
    return;
  }
  Suspension* suspension = open_.find(suspending_thread_);
  if (suspension != nullptr && suspension->collection.number == 0) {
    suspension->collection = {
        {}, end.number, end.generation, gc_labels::unknown, gc_labels::unknown};
  }
}

void PauseCollector::on(const Origin& origin, const clr::RestartEnd& /*restart*/) {
  const auto suspension = open_.take(origin.thread);
  if (!suspension || !origin.follows(suspension->begin)) {
    return;
  }
  if (is_for_gc(suspension->reason)) {
    end_gc_pause(origin, *suspension);
  } else {
    other_time_.add(origin.time, origin.time - suspension->begin, {suspension->reason});
  }
}

void PauseCollector::end_gc_pause(const Origin& origin, const Suspension& suspension) {
  // A thread may begin to suspend during another thread's pause. The overlap is already counted.
  const Nanos begin = last_pause_end_ <= origin.time ? std::max(suspension.begin, last_pause_end_)
                                                     : suspension.begin;
  const Nanos length = origin.time - begin;
  last_pause_end_ = std::max(last_pause_end_, origin.time);

  // A background collection's final marking pause has no start of its own.
  const bool is_final_marking =
      suspension.collection.number == 0 && suspension.reason == for_gc_preparation;
  const clr::GcStart& gc = is_final_marking ? background_.collection : suspension.collection;
  const auto known = [&](std::uint32_t value) {
    return gc.number == 0 ? gc_labels::unknown : value;
  };

  const Nanos to_suspend = elapsed(begin, suspension.suspended);
  time_.add(origin.time, length);
  by_generation_.observe(origin.time, length, {known(gc.generation)});
  overall_.observe(origin.time, length);
  if (suspension.suspended != 0) {
    time_to_suspend_.observe(origin.time, to_suspend);
  }
  if (on_pause) {
    on_pause(
        {origin, length, to_suspend, gc.number, name_of(pause_generations, known(gc.generation)),
         name_of(gc_labels::reasons, known(gc.reason)), name_of(gc_labels::kinds, known(gc.kind))});
  }
}

void PauseCollector::start_at_zero() {
  time_.start();
  by_generation_.start_each(gc_labels::generations.size());
}

void PauseCollector::Suspension::persist(Archive& archive) {
  archive.fields(1, begin, suspended, reason, collection.number, collection.generation,
                 collection.reason, collection.kind);
}

void PauseCollector::persist_state(Archive& archive) {
  archive.fields(1, open_, suspending_thread_, last_pause_end_, background_);
}

}  // namespace clrtap::collectors
