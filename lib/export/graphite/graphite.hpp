#pragma once

#include <string>
#include <string_view>

#include "export/graphite/graphite_slots.hpp"
#include "metrics/snapshot.hpp"

namespace clrtap::exporters {

struct GraphiteFormat {
  std::string prefix = "dotnet";
  std::string host;      // For subjects that name none.
  bool tags = false;     // Host, app, slot and labels as tags, not as nodes of the path.
  bool by_name = false;  // Whether to write the series by type and method, a file for each name.
};

/// One node of a path: never empty, and only letters, digits, `_` and `-`.
std::string graphite_node(std::string_view name);

/// One flush in carbon's plaintext protocol, every line stamped `unix_seconds`.
std::string graphite_text(const metrics::Snapshot& snapshot, const GraphiteFormat& format,
                          GraphiteSlots& slots, std::uint64_t unix_seconds);

/// The last nodes that a metric's paths can have.
std::span<const std::string_view> graphite_suffixes(metrics::Kind kind);

}  // namespace clrtap::exporters
