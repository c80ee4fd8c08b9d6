#pragma once

#include "collectors/collector.hpp"
#include "inspect/rules.hpp"

namespace clrtap::process {

struct Settings : collectors::Settings {
  std::vector<inspect::Rule> rules;
  Nanos keep_exited = 5 * minute;
  /// For a process whose exit cannot be seen: how long it may send nothing.
  Nanos keep_silent = 60 * minute;
  /// At this many, those that have exited or been silent longest go first. If none can go, a new
  /// one's events are dropped and counted.
  std::size_t limit = 5000;
};

/// The keys under `processes` and `metrics`, and `graphite.window`, which is the span of all rates.
config::Keys keys(Settings& settings);

}  // namespace clrtap::process
