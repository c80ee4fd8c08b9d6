#include "replay/outcome.hpp"

#include <algorithm>

namespace clrtap::replay {

void History::add(const collectors::Pause& pause) {
  ++pauses;
  // All at time zero, so that no pause expires from the rolling window.
  pause_lengths_.add(0, pause.length, second);
  const auto place = std::ranges::upper_bound(longest_pauses, pause.length, std::greater{},
                                              &collectors::Pause::length);
  longest_pauses.insert(place, pause);
  if (longest_pauses.size() > pauses_kept) {
    longest_pauses.pop_back();
  }
}

std::optional<metrics::Quantiles> History::pause_quantiles() const {
  return pause_lengths_.over({0, second});
}

}  // namespace clrtap::replay
