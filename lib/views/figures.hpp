#pragma once

#include <array>
#include <limits>
#include <optional>

#include "collectors/process_metrics.hpp"

namespace clrtap::views {

using metrics::Part;

/// One number about a process, for a column of the table or a line on a chart.
struct Figure {
  std::string_view key;
  const metrics::Metric* metric;
  std::string_view label;  // Empty for the sum over all values of the first label.
  Part part = Part::per_second;
};

constexpr auto figures = std::to_array<Figure>({
    {"paused", &collectors::pause_time},
    {"p99", &collectors::any_pause_duration, "", Part::p99},
    {"longest", &collectors::any_pause_duration, "", Part::max},
    {"gcs", &collectors::collections},
    {"gen0", &collectors::collections, "gen0"},
    {"gen1", &collectors::collections, "gen1"},
    {"gen2", &collectors::collections, "gen2"},
    {"alloc", &collectors::allocated_bytes},
    {"alloc_loh", &collectors::allocated_bytes, "loh"},
    {"heap", &collectors::heap_size, "", Part::value},
    {"heap_gen2", &collectors::heap_size, "gen2", Part::value},
    {"heap_loh", &collectors::heap_size, "loh", Part::value},
    {"exceptions", &collectors::exceptions},
    {"contention", &collectors::contentions},
    {"cpu", &collectors::process_cpu_time},
    {"memory", &collectors::process_working_set, "", Part::value},
});

/// In the order of `figures`. Floats, with NaN for what was not observed, keep the history small.
using Figures = std::array<float, figures.size()>;

Figures figures_of(const metrics::Subject& process);

}  // namespace clrtap::views
