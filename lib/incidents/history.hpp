#pragma once

#include <map>

#include "incidents/job.hpp"
#include "metrics/instruments.hpp"

namespace clrtap::incidents {

/// What the daemon remembers of past incidents: each app's cooldown, the counters, and the list for
/// the page. All of it is in the checkpoint.
class IncidentHistory {
 public:
  /// The counter has a series for each rule and app. Past this many, a new app counts as `other`.
  static constexpr std::size_t max_series = 500;

  [[nodiscard]] bool is_in_cooldown(const std::string& host, const std::string& app, Nanos now,
                                    Nanos cooldown) const;
  void start_cooldown(const std::string& host, const std::string& app, Nanos now, Nanos cooldown);

  /// Counts an incident that has been written. `window` is the span over which rates are wanted.
  void count(const Trigger& trigger, Nanos now, Nanos window);
  void count_failure(Nanos now, Nanos window) { failures_.add(now, 1, window); }
  void add_samples(std::vector<metrics::Sample>& samples, metrics::Window window) const;
  static std::vector<const metrics::Metric*> declarations();

  std::vector<Incident> newest;
  void persist(Archive& archive) {
    archive.fields(1, cooldown_starts_, counts_, failures_, newest);
  }

 private:
  std::map<std::pair<std::string, std::string>, Nanos> cooldown_starts_;  // By host and app.
  std::map<std::pair<std::string, std::string>, metrics::Count> counts_;
  metrics::Count failures_;
};

}  // namespace clrtap::incidents
