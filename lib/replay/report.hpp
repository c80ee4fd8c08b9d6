#pragma once

#include <string>

#include "replay/outcome.hpp"

namespace clrtap::replay {

/// The human-readable report. Control characters in names from apps are replaced.
std::string report_text(const Outcome& outcome);

/// The part of the report about `process`, which is one of the outcome's subjects.
std::string process_report(const metrics::Subject& process, const History& history);

/// The report as JSON, with every series added. docs/replay.md has the layout.
std::string report_json(const Outcome& outcome);

}  // namespace clrtap::replay
