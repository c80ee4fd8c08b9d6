#pragma once

#include <functional>
#include <map>

#include "incidents/settings.hpp"

namespace clrtap::incidents {

/// Judges the rules whose limit must be passed for a duration.
class Streaks {
 public:
  struct Breach {
    const Rule* rule;
    const metrics::Subject* process;
    double value;
  };

  /// The span that rates should cover: short enough that one burst cannot outlast a rule's
  /// duration. Nothing if there is no such rule.
  static std::optional<Nanos> window_for(const std::vector<Rule>& rules);

  /// Takes a sample, and returns the limits that every sample has passed for long enough, whether
  /// or not the rule matches. A value that is absent ends a streak. `rules` must not change.
  std::vector<Breach> sample(const std::vector<Rule>& rules,
                             const std::vector<metrics::Subject>& processes, Nanos now);

 private:
  std::map<std::pair<std::uint64_t, const Rule*>, Nanos> over_since_;
};

}  // namespace clrtap::incidents
