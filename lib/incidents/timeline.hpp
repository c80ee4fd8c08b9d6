#pragma once

#include "incidents/activity.hpp"

namespace clrtap::incidents {

/// One page, without scripts or links, that charts each process's pauses, heap and allocation.
/// Its size does not grow with the number of events.
std::string timeline_html(const Trigger& trigger, const Excerpt& excerpt,
                          const std::map<clr::ProcessKey, Activity>& activities,
                          const std::string& summary);

}  // namespace clrtap::incidents
