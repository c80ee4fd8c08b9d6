#include "incidents/streaks.hpp"

#include <algorithm>

#include "views/figures.hpp"

namespace clrtap::incidents {
namespace {

std::optional<double> value_of(Measure measure, const metrics::Subject& process) {
  const auto rate = [&](std::string_view metric) {
    return views::total(process.samples, metric, views::Part::per_second);
  };
  switch (measure) {
    case Measure::paused_share:
      return rate("dotnet_gc_pause_time_seconds_total");
    case Measure::allocation_rate:
      return rate("dotnet_gc_heap_total_allocated_bytes_total");
    case Measure::exception_rate:
      return rate("dotnet_exceptions_total");
    case Measure::contention_rate:
      return rate("dotnet_monitor_lock_contentions_total");
    case Measure::heap_size:
      return views::total(process.samples, "dotnet_gc_last_collection_heap_size_bytes");
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<Nanos> Streaks::window_for(const std::vector<Rule>& rules) {
  std::optional<Nanos> window;
  for (const Rule& rule : rules) {
    if (rule.measure != Measure::gc_pause) {
      const Nanos half = rule.duration / 2 / second * second;
      window = std::clamp(half, second, window.value_or(10 * second));
    }
  }
  return window;
}

std::vector<Streaks::Breach> Streaks::sample(const std::vector<Rule>& rules,
                                             const std::vector<metrics::Subject>& processes,
                                             Nanos now) {
  const auto earlier = std::exchange(over_since_, {});
  std::vector<Breach> breaches;
  for (const metrics::Subject& process : processes) {
    for (const Rule& rule : rules) {
      const double value = value_of(rule.measure, process).value_or(0);
      if (process.exited || value <= rule.limit) {
        continue;
      }
      const auto streak = earlier.find({process.id, &rule});
      const Nanos since = streak == earlier.end() ? now : streak->second;
      over_since_[{process.id, &rule}] = since;
      if (elapsed(since, now) >= rule.duration) {
        breaches.push_back({&rule, &process, value});
      }
    }
  }
  return breaches;
}

}  // namespace clrtap::incidents
