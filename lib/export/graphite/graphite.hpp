#pragma once

#include <string>
#include <string_view>

#include "export/graphite/graphite_slots.hpp"
#include "export/graphite/settings.hpp"
#include "metrics/snapshot.hpp"

namespace clrtap::exporters {

/// One flush in carbon's plaintext protocol, every line stamped `unix_seconds`.
std::string graphite_text(const metrics::Snapshot& snapshot, const GraphiteFormat& format,
                          GraphiteSlots& slots, std::uint64_t unix_seconds);

/// The last nodes that a metric's paths can have.
std::span<const std::string_view> graphite_suffixes(metrics::Kind kind);

}  // namespace clrtap::exporters
