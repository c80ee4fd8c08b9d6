#pragma once

#include <string>

#include "replay/outcome.hpp"

namespace clrtap::replay {

/// For a person. Names from apps have their control characters replaced.
std::string report_text(const Outcome& outcome);

/// The report on one process alone, which is one of the outcome's subjects.
std::string process_report(const metrics::Subject& process, const History& history);

/// Every series, and all that the report says besides. docs/replay.md has the layout.
std::string report_json(const Outcome& outcome);

}  // namespace clrtap::replay
