#include "collectors/contention.hpp"

namespace clrtap::collectors {

constexpr Metric contentions{
    .name = "dotnet_monitor_lock_contentions_total",
    .graphite = "contention.waits",
    .help = "Waits for a lock after spinning had failed, counted as they end (ContentionStop)."};

constexpr Metric contention_time{.name = "dotnet_monitor_lock_wait_time_seconds_total",
                                 .graphite = "contention.wait_seconds",
                                 .help = "Time spent waiting for locks, over all threads.",
                                 .unit = Unit::nanoseconds};

constexpr Metric contention_duration{.name = "dotnet_monitor_lock_wait_duration_seconds",
                                     .graphite = "contention.wait",
                                     .kind = Kind::histogram,
                                     .help = "Length of each wait for a lock.",
                                     .bounds = metrics::decade_bounds};

ContentionCollector::ContentionCollector(const Settings& settings)
    : Collector{settings},
      count_{*this, contentions},
      time_{*this, contention_time},
      duration_{*this, contention_duration} {}

void ContentionCollector::on(const Origin& origin, const clr::ContentionStart& /*start*/) {
  starts_.put(origin.thread, origin.time);
}

void ContentionCollector::on(const Origin& origin, const clr::ContentionStop& stop) {
  const auto start = starts_.take(origin.thread);
  if (stop.native != 0) {
    return;  // One of the runtime's own locks, which Monitor.LockContentionCount leaves out too.
  }
  count_.add(origin.time);
  // A reported wait that is negative, NaN or longer than the clock has run is not used.
  const bool has_duration =
      stop.wait_nanoseconds >= 0 && stop.wait_nanoseconds < static_cast<double>(origin.time);
  if (has_duration || (start && origin.follows(*start))) {
    const Nanos wait =
        has_duration ? static_cast<Nanos>(stop.wait_nanoseconds) : origin.time - start.value_or(0);
    time_.add(origin.time, wait);
    duration_.observe(origin.time, wait);
  }
}

void ContentionCollector::start_at_zero() {
  count_.start();
  time_.start();
  duration_.start();
}

}  // namespace clrtap::collectors
