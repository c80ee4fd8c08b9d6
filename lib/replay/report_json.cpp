#include <cmath>

#include "base/json.hpp"
#include "replay/report.hpp"

namespace clrtap::replay {
namespace {

namespace json = boost::json;

/// Boost writes every double with an exponent, so whole numbers go as integers.
json::value number(double value) {
  constexpr double largest_exact = 9e15;
  const bool is_whole = std::abs(value) < largest_exact && value == std::floor(value);
  return is_whole ? json::value(static_cast<std::int64_t>(value)) : json::value(value);
}

json::object series_of(const metrics::Sample& sample) {
  const metrics::Metric& metric = *sample.metric;
  json::object labels;
  for (std::size_t index = 0; index < sample.labels.size(); ++index) {
    if (!sample.labels[index].empty()) {
      labels[metric.labels[index].name] = sample.labels[index];
    }
  }
  json::object series{{"labels", std::move(labels)}};
  if (metric.kind != metrics::Kind::histogram) {
    series["value"] = number(sample.value);
    return series;
  }
  std::uint64_t count = 0;
  json::array buckets;
  for (std::size_t index = 0; index < sample.buckets.size(); ++index) {
    count += sample.buckets[index];
    if (index < metric.bounds.size()) {
      buckets.push_back({{"le", number(in_seconds(metric.bounds[index]))}, {"count", count}});
    }
  }
  series["sum"] = number(sample.value);
  series["count"] = count;
  series["buckets"] = std::move(buckets);
  return series;
}

json::object by_metric(const std::vector<metrics::Sample>& samples) {
  json::object all;
  for (const metrics::Sample& sample : samples) {
    if (!sample.metric->name.empty()) {
      json::value& list = all.emplace(sample.metric->name, json::array{}).first->value();
      list.as_array().push_back(series_of(sample));
    }
  }
  return all;
}

json::value pauses_of(const History& history) {
  const auto quantiles = history.pause_quantiles();
  if (!quantiles) {
    return nullptr;
  }
  json::array longest;
  for (const collectors::Pause& pause : history.longest_pauses) {
    longest.push_back(
        {{"began", in_seconds(pause.end.time - pause.length)},
         {"seconds", in_seconds(pause.length)},
         {"seconds_to_suspend", in_seconds(pause.time_to_suspend)},
         {"collection", pause.number == 0 ? json::value() : json::value(pause.number)},
         {"generation", pause.generation},
         {"reason", pause.reason},
         {"kind", pause.kind}});
  }
  return {{"count", history.pauses},
          {"p50", quantiles->p50},
          {"p99", quantiles->p99},
          {"max", quantiles->max},
          {"longest", std::move(longest)}};
}

json::object process_of(const metrics::Subject& process, const History& history) {
  return {{"host", process.host},
          {"labels", json_object(process.labels())},
          {"first_event", in_seconds(history.first_event)},
          {"last_event", in_seconds(history.last_event)},
          {"gc_pauses", pauses_of(history)},
          {"metrics", by_metric(process.samples)}};
}

}  // namespace

std::string report_json(const Outcome& outcome) {
  json::array processes;
  for (const metrics::Subject& process : outcome.snapshot.subjects) {
    processes.push_back(process_of(process, outcome.histories.at(process.id)));
  }
  return json::serialize(json::object{
             {"complete", outcome.complete},
             {"warnings", json::array(outcome.warnings.begin(), outcome.warnings.end())},
             {"metrics", by_metric(outcome.snapshot.own)},
             {"processes", std::move(processes)}}) +
         '\n';
}

}  // namespace clrtap::replay
