#pragma once

#include "metrics/instruments.hpp"

namespace clrtap::exporters {

inline constexpr metrics::Metric graphite_points{.name = "clrtap_graphite_queue_points",
                                                 .graphite = "graphite.queue_points",
                                                 .kind = metrics::Kind::gauge,
                                                 .help = "Points waiting to be written to carbon."};

inline constexpr metrics::Metric graphite_bytes{
    .name = "clrtap_graphite_queue_bytes",
    .graphite = "graphite.queue_bytes",
    .kind = metrics::Kind::gauge,
    .help = "Size of the points that carbon has not yet confirmed."};

inline constexpr metrics::Metric graphite_written{
    .name = "clrtap_graphite_written_points_total",
    .graphite = "graphite.written_points",
    .help = "Points written to carbon, repeats included."};

inline constexpr metrics::Metric graphite_errors{.name = "clrtap_graphite_errors_total",
                                                 .graphite = "graphite.errors",
                                                 .help = "Connections to carbon that failed."};

/// The Graphite exporter's share of clrtap's own metrics, summed over all addresses.
struct GraphiteHealth {
  metrics::MetricSet& set;
  metrics::Gauges queue_points{set, graphite_points};
  metrics::Gauges queue_bytes{set, graphite_bytes};
  metrics::Counters written_points{set, graphite_written};
  metrics::Counters errors{set, graphite_errors};
};

}  // namespace clrtap::exporters
