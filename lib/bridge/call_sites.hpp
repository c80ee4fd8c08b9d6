#pragma once

// The runtime's tracepoints. A process has one runtime, so there is one set of them.

#include <lttng/tracepoint-types.h>

#include "bridge/old_abi.hpp"

namespace clrtap::bridge::call_sites {

/// Gets the tracepoints that a library's constructor offers ready for UST. False, with nothing
/// touched, unless they are the runtime's first offer and are laid out as in every known version.
bool adopt(old::Tracepoint* const* list, int count);

/// Lets UST switch the tracepoints on and off. False if there is no memory for that.
bool attach();

/// Switches the tracepoints off for good, and waits for the threads that are firing one.
void detach();

/// Whether detach() has begun.
bool are_detached();

/// Whether any active session records any of the tracepoints.
bool are_recorded();

/// The probes that UST has attached to a call site, given the pointer that the site holds. Null if
/// there are none. Call it inside a read-side section.
const lttng_ust_tracepoint_probe* attached_probes(const void* call_site_probes);

}  // namespace clrtap::bridge::call_sites
