#pragma once

#include "incidents/job.hpp"
#include "views/history.hpp"

/// The JSON that the page and `clrtap top` read. docs/page.md describes it.
namespace clrtap::views {

/// The table of processes and the pipeline's health.
std::string overview_json(const metrics::Snapshot& snapshot, const std::string& status,
                          const std::vector<incidents::Incident>& incidents);

/// One process's history and top names. `unix_offset` is added to a monotonic second.
std::string process_json(const metrics::Subject& process, const History& history,
                         std::int64_t unix_offset);

}  // namespace clrtap::views
