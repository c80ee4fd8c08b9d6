#pragma once

#include "collectors/collector.hpp"
#include "inspect/rules.hpp"

namespace clrtap::process {

struct Settings : collectors::Settings {
  std::vector<inspect::Rule> rules;
  Nanos keep_exited = 5 * minute;
  /// A process whose exit cannot be seen is forgotten after it has been silent for this long.
  Nanos keep_silent = 60 * minute;
  /// The most processes to track. At the limit, those that exited or fell silent longest ago are
  /// evicted. If none can be evicted, a new process's events are dropped and counted.
  std::size_t limit = 5000;
};

/// The keys under `processes` and `metrics`, and `graphite.window`, which is the span of all rates.
config::Keys keys(Settings& settings);

}  // namespace clrtap::process
