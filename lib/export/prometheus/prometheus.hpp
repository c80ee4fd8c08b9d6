#pragma once

#include <string>
#include <string_view>

#include "config/schema.hpp"
#include "metrics/snapshot.hpp"

namespace clrtap::exporters {

struct PrometheusSettings {
  bool sum_by_app = false;  // One set of series for each app, in place of one for each process.
};

/// The keys under `prometheus`.
config::Keys keys(PrometheusSettings& settings);

constexpr std::string_view prometheus_content_type = "text/plain; version=0.0.4; charset=utf-8";

/// The text exposition format, with families in the order of their names.
std::string prometheus_text(const metrics::Snapshot& snapshot);

}  // namespace clrtap::exporters
