#pragma once

#include "config/schema.hpp"
#include "export/exporter.hpp"

namespace clrtap::exporters {

struct PrometheusSettings {
  bool sum_by_app = false;  // One set of series for each app, in place of one for each process.
};

/// The keys under `prometheus`.
config::Keys keys(PrometheusSettings& settings);

/// Serves /metrics.
std::unique_ptr<Exporter> make_exporter(const PrometheusSettings& settings, const Context& context);

}  // namespace clrtap::exporters
