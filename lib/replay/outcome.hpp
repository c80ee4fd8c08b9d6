#pragma once

#include <map>
#include <string>
#include <vector>

#include "collectors/collector.hpp"
#include "metrics/rolling.hpp"

namespace clrtap::replay {

/// What a report says of a process besides its metrics. Its size does not grow with the recording.
struct History {
  static constexpr std::size_t pauses_kept = 10;

  Nanos first_event = never;
  Nanos last_event = 0;
  std::uint64_t pauses = 0;
  std::vector<collectors::Pause> longest_pauses;  // Longest first.

  void add(const collectors::Pause& pause);
  /// Over the whole recording. Nothing if there was no pause.
  [[nodiscard]] std::optional<metrics::Quantiles> pause_quantiles() const;

 private:
  metrics::RollingQuantiles pause_lengths_;
};

/// What a recording came to. Every instant is in Unix time.
struct Outcome {
  /// Totals, without rates. `own` has the counts of events read and lost.
  metrics::Snapshot snapshot;
  std::map<std::uint64_t, History> histories;  // By subject.
  std::uint64_t events = 0;
  Nanos first_event = never;  // Of those that feed a metric.
  Nanos last_event = 0;
  std::vector<std::string> warnings;
  bool complete = true;  // False if a part of the recording could not be read.
};

}  // namespace clrtap::replay
