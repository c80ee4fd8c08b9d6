#include "views/figures.hpp"

namespace clrtap::views {
namespace {

std::optional<double> part_of(const metrics::Sample& sample, Part part) {
  if (part == Part::value) {
    return sample.value;
  }
  if (part == Part::per_second) {
    return sample.per_second;
  }
  if (!sample.quantiles) {
    return std::nullopt;
  }
  return part == Part::p99 ? sample.quantiles->p99 : sample.quantiles->max;
}

}  // namespace

std::optional<double> total(const std::vector<metrics::Sample>& samples, std::string_view metric,
                            Part part, std::string_view label) {
  std::optional<double> sum;
  for (const metrics::Sample& sample : samples) {
    const metrics::Metric& declared = *sample.metric;
    if ((declared.name.empty() ? declared.graphite : declared.name) == metric &&
        (label.empty() || sample.labels.at(0) == label)) {
      if (const auto value = part_of(sample, part)) {
        sum = sum.value_or(0) + *value;
      }
    }
  }
  return sum;
}

Figures figures_of(const metrics::Subject& process) {
  Figures values{};
  for (std::size_t index = 0; index < figures.size(); ++index) {
    const Figure& figure = figures[index];
    // An exited process keeps its last gauges, but it no longer has a heap.
    const bool is_gone = process.exited && figure.part == Part::value;
    const auto value = total(process.samples, figure.metric, figure.part, figure.label);
    values[index] =
        value && !is_gone ? static_cast<float>(*value) : std::numeric_limits<float>::quiet_NaN();
  }
  return values;
}

}  // namespace clrtap::views
