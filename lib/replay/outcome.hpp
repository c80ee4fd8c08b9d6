#pragma once

#include <map>
#include <string>
#include <vector>

#include "collectors/collector.hpp"
#include "metrics/rolling.hpp"

namespace clrtap::replay {

/// The facts about a process that a report gives besides its metrics. The size is bounded, however
/// long the recording is.
struct History {
  static constexpr std::size_t pauses_kept = 10;

  Nanos first_event = never;
  Nanos last_event = 0;
  std::uint64_t pauses = 0;
  std::vector<collectors::Pause> longest_pauses;  // Longest first.

  void add(const collectors::Pause& pause);
  /// The quantiles of pause length over the whole recording, or nullopt if there was no pause.
  [[nodiscard]] std::optional<metrics::Quantiles> pause_quantiles() const;

 private:
  metrics::RollingQuantiles pause_lengths_;
};

/// The result of replaying a recording. Every instant is in Unix time.
struct Outcome {
  /// Totals, without rates. `own` has the counts of events read and lost.
  metrics::Snapshot snapshot;
  std::map<std::uint64_t, History> histories;  // Keyed by metrics::Subject::id.
  std::uint64_t events = 0;
  Nanos first_event = never;  // Only events that feed a metric count for these two times.
  Nanos last_event = 0;
  std::vector<std::string> warnings;
  bool complete = true;  // False if a part of the recording could not be read.
};

}  // namespace clrtap::replay
