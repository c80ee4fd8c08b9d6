#include "collectors/thread_pool.hpp"

namespace clrtap::collectors {
namespace {

constexpr Metric pool_threads{.name = "dotnet_thread_pool_thread_count",
                              .graphite = "thread_pool.threads",
                              .kind = Kind::gauge,
                              .help = "Worker threads in the pool (ThreadPoolWorkerThreadStart)."};

constexpr std::uint32_t starvation = 6;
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

}  // namespace

ThreadPoolCollector::ThreadPoolCollector(const Settings& settings)
    : Collector{settings}, threads_{*this, pool_threads}, adjustments_{*this, pool_adjustments} {}

void ThreadPoolCollector::on(const Origin& origin, const clr::PoolWorkers& workers) {
  threads_.set(origin.time, workers.active);
  adjustments_.start({starvation});
}

void ThreadPoolCollector::on(const Origin& origin, const clr::PoolAdjustment& adjustment) {
  adjustments_.add(origin.time, 1, {adjustment.reason});
}

}  // namespace clrtap::collectors
