#pragma once

#include "incidents/activity.hpp"

namespace clrtap::incidents {

/// The head of report.txt: the process, the time and the cause, then the pause if there was one,
/// and the types allocated before it. `activity` is null unless the trace is of one process.
std::string summary_text(const Trigger& trigger, const Excerpt& excerpt, const Activity* activity);

}  // namespace clrtap::incidents
