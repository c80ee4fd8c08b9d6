#pragma once

#include <string>
#include <string_view>

#include "metrics/snapshot.hpp"

namespace clrtap::exporters {

constexpr std::string_view prometheus_content_type = "text/plain; version=0.0.4; charset=utf-8";

/// The text exposition format, with families in the order of their names.
std::string prometheus_text(const metrics::Snapshot& snapshot);

}  // namespace clrtap::exporters
