#pragma once

#include <string>

#include "metrics/snapshot.hpp"

namespace clrtap::exporters {

/// The text exposition format, with families in the order of their names.
std::string prometheus_text(const metrics::Snapshot& snapshot);

}  // namespace clrtap::exporters
