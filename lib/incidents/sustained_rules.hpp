#pragma once

#include <functional>
#include <map>

#include "incidents/settings.hpp"

namespace clrtap::incidents {

/// Checks the rules that fire only after a value has stayed over its limit for a duration.
class SustainedRules {
 public:
  struct Breach {
    const Rule* rule;
    const metrics::Subject* process;
    double value;
  };

  /// The window over which to take rates: at most half the shortest duration, so that one burst
  /// cannot keep a rate high for a whole duration. Nothing if no rule has a duration.
  static std::optional<Nanos> window_for(const std::vector<Rule>& rules);

  /// Returns each process and rule whose value has been over the limit at every call for the rule's
  /// duration. A value that is absent counts as under the limit. The caller checks the rule's
  /// `match`. `rules` must be the same vector at every call.
  std::vector<Breach> sample(const std::vector<Rule>& rules,
                             const std::vector<metrics::Subject>& processes, Nanos now);

 private:
  std::map<std::pair<std::uint64_t, const Rule*>, Nanos> over_since_;
};

}  // namespace clrtap::incidents
