#pragma once

#include "page/history.hpp"
#include "page/incident.hpp"

/// The JSON that the page and `clrtap top` read. docs/page.md describes it.
namespace clrtap::page {

/// The table of processes and the pipeline's health.
std::string overview_json(const metrics::Snapshot& snapshot, const std::string& status,
                          const std::vector<Incident>& incidents);

/// One process's history and top names. `unix_offset` is added to a monotonic second.
std::string process_json(const metrics::Subject& process, const History& history,
                         std::int64_t unix_offset);

}  // namespace clrtap::page
