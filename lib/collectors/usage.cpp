#include "collectors/usage.hpp"

namespace clrtap::collectors {

constexpr auto cpu_modes = label_values("user", "system");
constexpr std::array by_cpu_mode{Label{"cpu_mode", cpu_modes}};
constexpr Metric process_cpu_time{.name = "dotnet_process_cpu_time_seconds_total",
                                  .graphite = "process.cpu_seconds",
                                  .help = "CPU time used since the process started (/proc).",
                                  .labels = by_cpu_mode,
                                  .unit = Unit::nanoseconds};

constexpr Metric process_working_set{.name = "dotnet_process_memory_working_set_bytes",
                                     .graphite = "process.working_set_bytes",
                                     .kind = Kind::gauge,
                                     .help = "Resident memory (/proc)."};

constexpr Metric process_threads{.name = "dotnet_process_threads",
                                 .graphite = "process.threads",
                                 .kind = Kind::gauge,
                                 .help = "Threads, managed or not (/proc)."};

constexpr Metric process_start{.name = "dotnet_process_start_time_seconds",
                               .graphite = "process.start_time",
                               .kind = Kind::gauge,
                               .help = "Unix time at which the process started (/proc).",
                               .unit = Unit::instant,
                               .combine = metrics::Combine::max};

UsageCollector::UsageCollector(const Settings& settings)
    : Collector{settings},
      cpu_time_{*this, process_cpu_time},
      working_set_{*this, process_working_set},
      threads_{*this, process_threads},
      start_time_{*this, process_start} {}

void UsageCollector::update(Nanos now, const std::optional<inspect::Usage>& usage) {
  if (!usage) {
    working_set_.clear();
    threads_.clear();
    return;
  }
  cpu_time_.raise_to(now, usage->user_time, {0});
  cpu_time_.raise_to(now, usage->system_time, {1});
  working_set_.set(now, usage->resident_bytes);
  threads_.set(now, usage->threads);
  start_time_.set(now, usage->started);
}

}  // namespace clrtap::collectors
