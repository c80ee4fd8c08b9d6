#pragma once

#include "config/schema.hpp"
#include "sources/eventpipe/settings.hpp"

namespace clrtap::config {

/// The keys under `diagnostics`.
Schema diagnostics_schema(eventpipe::Settings& settings);

}  // namespace clrtap::config
