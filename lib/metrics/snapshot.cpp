#include "metrics/snapshot.hpp"

namespace clrtap::metrics {
namespace {

std::optional<double> part_of(const Sample& sample, Part part) {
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

Labels Subject::labels() const {
  Labels all = app_labels;
  all.insert(all.end(), instance_labels.begin(), instance_labels.end());
  return all;
}

Labels Subject::facts() const {
  Labels known;
  for (const Sample& sample : samples) {
    for (std::size_t index = 0; index < sample.labels.size(); ++index) {
      if (sample.metric->kind == Kind::info && !sample.labels[index].empty()) {
        known.emplace_back(sample.metric->labels[index].name, sample.labels[index]);
      }
    }
  }
  return known;
}

std::vector<const Sample*> series_of(const std::vector<Sample>& samples, const Metric& metric) {
  std::vector<const Sample*> found;
  for (const Sample& sample : samples) {
    if (sample.metric == &metric) {
      found.push_back(&sample);
    }
  }
  return found;
}

std::optional<double> total(const std::vector<Sample>& samples, const Metric& metric, Part part,
                            std::string_view label) {
  std::optional<double> sum;
  for (const Sample& sample : samples) {
    const bool counts = sample.metric == &metric && (label.empty() || sample.labels.at(0) == label);
    if (const auto value = counts ? part_of(sample, part) : std::nullopt) {
      sum = sum.value_or(0) + *value;
    }
  }
  return sum;
}

}  // namespace clrtap::metrics
