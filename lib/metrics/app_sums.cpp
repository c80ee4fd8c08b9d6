#include "metrics/app_sums.hpp"

#include <algorithm>

#include "base/archive.hpp"

namespace clrtap::metrics {
namespace {

bool is_cumulative(const Metric& metric) {
  return metric.kind == Kind::counter || metric.kind == Kind::histogram;
}

/// Adds the gauges of a running process to its app's.
void combine_gauges(const Subject& process, std::vector<Sample>& gauges) {
  for (const Sample& sample : process.samples) {
    if (is_cumulative(*sample.metric)) {
      continue;
    }
    const auto known = std::ranges::find_if(gauges, [&](const Sample& gauge) {
      return gauge.metric == sample.metric && gauge.labels == sample.labels;
    });
    if (known == gauges.end()) {
      gauges.push_back(sample);
    } else if (sample.metric->combine == Combine::max) {
      known->value = std::max(known->value, sample.value);
    } else {
      known->value += sample.value;
    }
  }
}

}  // namespace

AppSums::AppSums(const std::vector<const Metric*>& catalogue) {
  for (const Metric* metric : catalogue) {
    catalogue_[metric->name] = metric;
  }
}

void AppSums::absorb(const Subject& process, Nanos now) {
  if (apps_.size() >= max_apps && !apps_.contains(process.app_labels)) {
    apps_.erase(
        std::ranges::min_element(apps_, {}, [](const auto& app) { return app.second.last_seen; }));
  }
  App& app = apps_[process.app_labels];
  app.last_seen = now;
  auto& absorbed = absorbed_[process.id];
  // A name that lost its series may return, so its last total is kept until there are too many.
  std::map<SeriesKey, Amount> earlier;
  if (absorbed.size() > process.samples.size() + max_series_per_app) {
    earlier.swap(absorbed);
  }
  for (const Sample& sample : process.samples) {
    if (!is_cumulative(*sample.metric) || sample.metric->name.empty()) {
      continue;
    }
    SeriesKey key{sample.metric->name, sample.labels};
    absorbed.insert(earlier.extract(key));
    Amount& before = absorbed[key];
    if (sample.metric->is_by_name() && app.totals.size() >= max_series_per_app &&
        !app.totals.contains(key)) {
      key.second = {std::string{other_names}};
    }
    Amount& total = app.totals[key];
    total.value += std::max(sample.value - before.value, 0.0);
    total.buckets.resize(sample.buckets.size());
    before.buckets.resize(sample.buckets.size());
    for (std::size_t index = 0; index < sample.buckets.size(); ++index) {
      total.buckets[index] += sample.buckets[index] - before.buckets[index];
    }
    before = {sample.value, sample.buckets};
  }
}

void AppSums::retire(const Subject& process, Nanos now) {
  absorb(process, now);
  absorbed_.erase(process.id);
}

std::vector<Subject> AppSums::sum(const std::vector<Subject>& processes, Nanos now) {
  std::map<Labels, std::vector<Sample>> gauges;
  for (const Subject& process : processes) {
    absorb(process, now);
    if (!process.exited) {
      combine_gauges(process, gauges[process.app_labels]);
    }
  }
  if (absorbed_.size() > processes.size()) {
    // Processes disappear without retire() if the checkpoint's "processes" section was lost.
    std::erase_if(absorbed_, [&](const auto& one) {
      return std::ranges::find(processes, one.first, &Subject::id) == processes.end();
    });
  }
  std::erase_if(
      apps_, [now](const auto& app) { return elapsed(app.second.last_seen, now) > keep_idle_app; });
  std::vector<Subject> sums;
  for (const auto& [labels, app] : apps_) {
    Subject& subject = sums.emplace_back();
    subject.app_labels = labels;
    subject.samples = std::move(gauges[labels]);
    for (const auto& [key, total] : app.totals) {
      if (const auto metric = catalogue_.find(key.first); metric != catalogue_.end()) {
        subject.samples.push_back({.metric = metric->second,
                                   .labels = key.second,
                                   .value = total.value,
                                   .buckets = total.buckets});
      }
    }
  }
  return sums;
}

void AppSums::Amount::persist(Archive& archive) {
  archive.fields(1, value);
  archive.packed(2, buckets);
}
void AppSums::App::persist(Archive& archive) { archive.fields(1, last_seen, totals); }
void AppSums::persist(Archive& archive) { archive.fields(1, apps_, absorbed_); }

}  // namespace clrtap::metrics
