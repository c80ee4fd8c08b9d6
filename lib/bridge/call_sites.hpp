#pragma once

#include <lttng/tracepoint-types.h>

// Declared by hand: <lttng/tracepoint.h> would add its constructors to the bridge.
extern "C" {
int lttng_ust_tracepoint_module_register(lttng_ust_tracepoint* const* tracepoints, int count);
int lttng_ust_tracepoint_module_unregister(lttng_ust_tracepoint* const* tracepoints);
void lttng_ust_tp_rcu_read_lock();
void lttng_ust_tp_rcu_read_unlock();
}

namespace clrtap::bridge {

/// The probes that UST has attached to a call site, given the pointer that the site holds. Null if
/// there are none. Call it inside a read-side section.
const lttng_ust_tracepoint_probe* attached_probes(const void* call_site_probes);

}  // namespace clrtap::bridge
