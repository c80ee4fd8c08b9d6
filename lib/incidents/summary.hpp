#pragma once

#include "incidents/activity.hpp"

namespace clrtap::incidents {

/// Who, when and why, with the offending collection and what was allocated before it. `activity`
/// is null if there is no trace of one process.
std::string summary_text(const Trigger& trigger, const Excerpt& excerpt, const Activity* activity);

}  // namespace clrtap::incidents
