#pragma once

#include <map>
#include <string>
#include <vector>

#include "metrics/snapshot.hpp"

namespace clrtap {
class Archive;
}

namespace clrtap::metrics {

/// Sums over each app's processes, past and present. It adds up increments, so a sum does not fall
/// when a process or one of its series goes.
class AppSums {
 public:
  /// Past the first limit a new name counts as `other`. Past the second, the app that has been idle
  /// longest is forgotten.
  static constexpr std::size_t max_series_per_app = 2000;
  static constexpr std::size_t max_apps = 10'000;
  static constexpr Nanos keep_idle_app = minute * 60 * 24;

  /// `catalogue` has every metric that a subject can have.
  explicit AppSums(const std::vector<const Metric*>& catalogue);

  /// Takes a process's last increments and forgets it.
  void retire(const Subject& process, Nanos now);
  /// Takes the increments of all `processes`, and returns a subject for each app.
  std::vector<Subject> sum(const std::vector<Subject>& processes, Nanos now);
  void persist(Archive& archive);

 private:
  using SeriesKey = std::pair<std::string, std::vector<std::string>>;  // Metric and label values.
  struct Amount {
    double value = 0;
    std::vector<std::uint64_t> buckets;
    void persist(Archive& archive);
  };
  struct App {
    Nanos last_seen = 0;
    std::map<SeriesKey, Amount> totals;
    void persist(Archive& archive);
  };

  void absorb(const Subject& process, Nanos now);

  std::map<std::string_view, const Metric*> catalogue_;
  std::map<Labels, App> apps_;
  std::map<std::uint64_t, std::map<SeriesKey, Amount>> absorbed_;  // By subject.
};

}  // namespace clrtap::metrics
