#include "incidents/history.hpp"

namespace clrtap::incidents {
namespace {

constexpr std::array by_rule_and_app{metrics::Label{"rule", measure_names}, metrics::Label{"app"}};
constexpr metrics::Metric incidents_written{
    .name = "clrtap_incidents_total",
    .graphite = "incidents",
    .help = "Incident folders written. A series appears with its first.",
    .labels = by_rule_and_app};

constexpr metrics::Metric incident_failures{
    .name = "clrtap_incident_failures_total",
    .graphite = "incident_failures",
    .help = "Incidents that could not be written, and their commands that failed or timed out."};

}  // namespace

bool IncidentHistory::is_in_cooldown(const std::string& host, const std::string& app, Nanos now,
                                     Nanos cooldown) const {
  const auto last = cooldown_starts_.find({host, app});
  return last != cooldown_starts_.end() && elapsed(last->second, now) < cooldown;
}

void IncidentHistory::start_cooldown(const std::string& host, const std::string& app, Nanos now,
                                     Nanos cooldown) {
  std::erase_if(cooldown_starts_,
                [&](const auto& last) { return elapsed(last.second, now) >= cooldown; });
  cooldown_starts_[{host, app}] = now;
}

void IncidentHistory::count(const Trigger& trigger, Nanos now, Nanos window) {
  std::pair labels{std::string{name_of(trigger.measure)}, trigger.app};
  if (counts_.size() >= max_series && !counts_.contains(labels)) {
    labels.second = metrics::other_names;
  }
  counts_[labels].add(now, 1, window);
}

void IncidentHistory::add_samples(std::vector<metrics::Sample>& samples,
                                  metrics::Window window) const {
  const auto add = [&](const metrics::Metric& metric, std::vector<std::string> labels,
                       const metrics::Count& count) {
    samples.push_back({.metric = &metric,
                       .labels = std::move(labels),
                       .value = static_cast<double>(count.total),
                       .per_second = count.recent.per_second(window)});
  };
  for (const auto& [labels, count] : counts_) {
    add(incidents_written, {labels.first, labels.second}, count);
  }
  add(incident_failures, {}, failures_);
}

std::vector<const metrics::Metric*> IncidentHistory::declarations() {
  return {&incidents_written, &incident_failures};
}

}  // namespace clrtap::incidents
