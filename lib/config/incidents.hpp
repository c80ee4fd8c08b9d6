#pragma once

#include "config/schema.hpp"
#include "incidents/settings.hpp"

namespace clrtap::config {

struct IncidentKeys {
  Schema schema;
  /// Call it once the schema has been applied: the keys may come in any order, and make rules
  /// together. Throws Error.
  std::function<void()> finish;
};

/// The `incidents` section.
IncidentKeys incident_keys(incidents::Settings& settings);

/// Under /var/lib/clrtap for a user who may write there, and else in the user's home.
std::filesystem::path default_incident_directory();

}  // namespace clrtap::config
