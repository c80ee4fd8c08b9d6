#include "collectors/thread_pool.hpp"

#include "base/archive.hpp"

namespace clrtap::collectors {
namespace {

constexpr Metric pool_threads{.name = "dotnet_thread_pool_thread_count",
                              .graphite = "thread_pool.threads",
                              .kind = Kind::gauge,
                              .help = "Worker threads in the pool (ThreadPoolWorkerThreadStart)."};

constexpr std::uint32_t starvation = 6;
constexpr std::uint32_t cooperative_blocking = 8;
constexpr auto adjustment_reasons = label_values(
    "warmup", "initializing", "random_move", "climbing_move", "change_point", "stabilizing",
    "starvation", "thread_timed_out", "cooperative_blocking", "unknown");
constexpr std::array by_adjustment_reason{Label{"reason", adjustment_reasons}};
constexpr Metric pool_adjustments{
    .name = "dotnet_thread_pool_adjustments_total",
    .graphite = "thread_pool.adjustments",
    .help =
        "Changes of the pool's target size. Blocked workers show as starvation or "
        "cooperative_blocking.",
    .labels = by_adjustment_reason};

constexpr Metric pool_queue_length{
    .name = "dotnet_thread_pool_queue_length",
    .graphite = "thread_pool.queue_length",
    .kind = Kind::gauge,
    .help = "Work items that wait for a thread, polled each second. Needs diagnostics."};

constexpr Metric pool_work_items{
    .name = "dotnet_thread_pool_work_item_count_total",
    .graphite = "thread_pool.work_items",
    .help = "Work items that the pool has completed. Needs diagnostics."};

constexpr Metric active_timers{
    .name = "dotnet_timer_count",
    .graphite = "timers",
    .kind = Kind::gauge,
    .help = "Timers that are set to fire, polled each second. Needs diagnostics."};

/// The polled gauges are dropped when no polled counter has arrived for this long.
constexpr Nanos poll_timeout = 15 * second;

}  // namespace

ThreadPoolCollector::ThreadPoolCollector(const Settings& settings)
    : Collector{settings},
      threads_{*this, pool_threads},
      adjustments_{*this, pool_adjustments},
      queue_length_{*this, pool_queue_length},
      work_items_{*this, pool_work_items},
      timers_{*this, active_timers} {}

void ThreadPoolCollector::on(const Origin& origin, const clr::PoolWorkers& workers) {
  threads_.set(origin.time, workers.active);
  adjustments_.start({starvation});
}

void ThreadPoolCollector::on(const Origin& origin, const clr::PoolAdjustment& adjustment) {
  adjustments_.add(origin.time, 1, {adjustment.reason});
}

void ThreadPoolCollector::on(const Origin& origin, const clr::PolledCounter& counter) {
  const bool is_count = counter.value >= 0 && counter.value < 1e15;  // False for NaN.
  if (!is_count) {
    return;
  }
  const auto value = static_cast<std::uint64_t>(counter.value);
  if (counter.name == clr::PolledCounter::pool_threads) {
    threads_.set(origin.time, value);
    adjustments_.start({starvation});
    adjustments_.start({cooperative_blocking});
  } else if (counter.name == clr::PolledCounter::queue_length) {
    queue_length_.set(origin.time, value);
  } else if (counter.name == clr::PolledCounter::completed_items) {
    work_items_.add(origin.time, value);
  } else if (counter.name == clr::PolledCounter::timers) {
    timers_.set(origin.time, value);
  }
  last_poll_ = origin.time;
}

void ThreadPoolCollector::expire(Nanos now) {
  if (elapsed(last_poll_, now) > poll_timeout) {
    threads_.clear();
    queue_length_.clear();
    timers_.clear();
    last_poll_ = never;
  }
}

void ThreadPoolCollector::persist_state(Archive& archive) { archive.fields(1, last_poll_); }

}  // namespace clrtap::collectors
