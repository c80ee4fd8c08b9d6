#pragma once

#include "config/schema.hpp"
#include "incidents/settings.hpp"

namespace clrtap::config {

/// The `incidents` section, whose keys may come in any order.
incidents::Settings parse_incidents(const Value& section);

/// Under /var/lib/clrtap for a user who may write there, and else in the user's home.
std::filesystem::path default_incident_directory();

}  // namespace clrtap::config
