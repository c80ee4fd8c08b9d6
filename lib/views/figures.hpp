#pragma once

#include <array>
#include <limits>
#include <optional>

#include "metrics/snapshot.hpp"

namespace clrtap::views {

/// Which number to take from a series.
enum class Part : std::uint8_t { value, per_second, p99, max };

/// One number about a process, for a column of the table or a line on a chart.
struct Figure {
  std::string_view key;
  std::string_view metric;  // Its Prometheus name, or its Graphite path if it has none.
  std::string_view label;   // Empty for the sum over all values of the first label.
  Part part = Part::per_second;
};

constexpr auto figures = std::to_array<Figure>({
    {"paused", "dotnet_gc_pause_time_seconds_total"},
    {"p99", "gc.pause", "", Part::p99},
    {"longest", "gc.pause", "", Part::max},
    {"gcs", "dotnet_gc_collections_total"},
    {"gen0", "dotnet_gc_collections_total", "gen0"},
    {"gen1", "dotnet_gc_collections_total", "gen1"},
    {"gen2", "dotnet_gc_collections_total", "gen2"},
    {"alloc", "dotnet_gc_heap_total_allocated_bytes_total"},
    {"alloc_loh", "dotnet_gc_heap_total_allocated_bytes_total", "loh"},
    {"heap", "dotnet_gc_last_collection_heap_size_bytes", "", Part::value},
    {"heap_gen2", "dotnet_gc_last_collection_heap_size_bytes", "gen2", Part::value},
    {"heap_loh", "dotnet_gc_last_collection_heap_size_bytes", "loh", Part::value},
    {"exceptions", "dotnet_exceptions_total"},
    {"contention", "dotnet_monitor_lock_contentions_total"},
    {"cpu", "dotnet_process_cpu_time_seconds_total"},
    {"memory", "dotnet_process_memory_working_set_bytes", "", Part::value},
});

/// In the order of `figures`. Floats, with NaN for what was not observed, keep the history small.
using Figures = std::array<float, figures.size()>;

Figures figures_of(const metrics::Subject& process);

/// The sum over the matching series, or nothing if none has that part.
std::optional<double> total(const std::vector<metrics::Sample>& samples, std::string_view metric,
                            Part part = Part::value, std::string_view label = {});

}  // namespace clrtap::views
