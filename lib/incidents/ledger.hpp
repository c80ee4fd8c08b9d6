#pragma once

#include <map>

#include "incidents/job.hpp"
#include "metrics/instruments.hpp"

namespace clrtap::incidents {

/// What the daemon remembers of incidents, and keeps in its checkpoint.
class Ledger {
 public:
  /// Further series, by rule and app, count under the app `other`.
  static constexpr std::size_t max_series = 500;

  [[nodiscard]] bool is_cooling(const std::string& host, const std::string& app, Nanos now,
                                Nanos cooldown) const;
  void start_cooldown(const std::string& host, const std::string& app, Nanos now, Nanos cooldown);

  /// Rates are kept for `window`.
  void count(const Trigger& trigger, Nanos now, Nanos window);
  void count_failure(Nanos now, Nanos window) { failures_.add(now, 1, window); }
  void add_samples(std::vector<metrics::Sample>& samples, metrics::Window window) const;
  static std::vector<const metrics::Metric*> declarations();

  std::vector<Kept> newest;
  void persist(Archive& archive) { archive.fields(1, tripped_, counts_, failures_, newest); }

 private:
  std::map<std::pair<std::string, std::string>, Nanos> tripped_;  // By host and app.
  std::map<std::pair<std::string, std::string>, metrics::Count> counts_;
  metrics::Count failures_;
};

}  // namespace clrtap::incidents
