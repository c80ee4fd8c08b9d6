#include "export/prometheus/prometheus.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <limits>
#include <map>
#include <sstream>

namespace clrtap::exporters {
namespace {

using metrics::Kind;
using metrics::Sample;
using metrics::Subject;

struct Series {
  const Subject* subject;
  const Sample* sample;
};

prometheus::MetricType type_of(Kind kind) {
  if (kind == Kind::counter) {
    return prometheus::MetricType::Counter;
  }
  return kind == Kind::histogram ? prometheus::MetricType::Histogram
                                 : prometheus::MetricType::Gauge;
}

void fill(prometheus::ClientMetric& target, const Series& series) {
  const Sample& sample = *series.sample;
  const metrics::Metric& metric = *sample.metric;
  target.label.clear();
  for (const auto* labels : {&series.subject->app_labels, &series.subject->instance_labels}) {
    for (const auto& [name, value] : *labels) {
      target.label.push_back({name, value});
    }
  }
  for (std::size_t index = 0; index < std::min(sample.labels.size(), metric.labels.size());
       ++index) {
    if (!sample.labels[index].empty()) {
      target.label.push_back({std::string{metric.labels[index].name}, sample.labels[index]});
    }
  }
  target.counter.value = target.gauge.value = target.histogram.sample_sum = sample.value;
  target.histogram.sample_count = 0;
  target.histogram.bucket.clear();
  for (std::size_t index = 0; index < sample.buckets.size(); ++index) {
    target.histogram.sample_count += sample.buckets[index];
    target.histogram.bucket.push_back(
        {target.histogram.sample_count, index < metric.bounds.size()
                                            ? in_seconds(metric.bounds[index])
                                            : std::numeric_limits<double>::infinity()});
  }
}

}  // namespace

std::string prometheus_text(const metrics::Snapshot& snapshot) {
  std::map<std::string_view, std::vector<Series>> by_name;
  const auto gather = [&](const Subject& subject, const std::vector<Sample>& samples) {
    for (const Sample& sample : samples) {
      if (!sample.metric->name.empty()) {
        by_name[sample.metric->name].push_back({&subject, &sample});
      }
    }
  };
  const Subject daemon;
  gather(daemon, snapshot.own);
  for (const Subject& subject : snapshot.subjects) {
    if (!subject.shadowed) {
      gather(subject, subject.samples);
    }
  }

  // The library's objects take many times the memory of the text, so one family is built at a time,
  // in storage that is reused.
  std::ostringstream text;
  std::vector<prometheus::MetricFamily> one(1);
  prometheus::MetricFamily& family = one.front();
  for (const auto& [name, all_series] : by_name) {
    const metrics::Metric& metric = *all_series.front().sample->metric;
    family.name = name;
    family.help = metric.help;
    family.type = type_of(metric.kind);
    family.metric.resize(all_series.size());
    for (std::size_t index = 0; index < all_series.size(); ++index) {
      fill(family.metric[index], all_series[index]);
    }
    prometheus::TextSerializer{}.Serialize(text, one);
  }
  return std::move(text).str();
}

}  // namespace clrtap::exporters
