#include "incidents/sustained_rules.hpp"

#include <algorithm>

#include "collectors/process_metrics.hpp"

namespace clrtap::incidents {
namespace {

std::optional<double> value_of(Measure measure, const metrics::Subject& process) {
  const auto rate = [&](const metrics::Metric& metric) {
    return metrics::total(process.samples, metric, metrics::Part::per_second);
  };
  switch (measure) {
    case Measure::paused_share:
      return rate(collectors::pause_time);
    case Measure::allocation_rate:
      return rate(collectors::allocated_bytes);
    case Measure::exception_rate:
      return rate(collectors::exceptions);
    case Measure::contention_rate:
      return rate(collectors::contentions);
    case Measure::heap_size:
      return metrics::total(process.samples, collectors::heap_size);
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<Nanos> SustainedRules::window_for(const std::vector<Rule>& rules) {
  std::optional<Nanos> window;
  for (const Rule& rule : rules) {
    if (rule.measure != Measure::gc_pause) {
      const Nanos half = rule.duration / 2 / second * second;
      window = std::clamp(half, second, window.value_or(10 * second));
    }
  }
  return window;
}

std::vector<SustainedRules::Breach> SustainedRules::sample(
    const std::vector<Rule>& rules, const std::vector<metrics::Subject>& processes, Nanos now) {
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
