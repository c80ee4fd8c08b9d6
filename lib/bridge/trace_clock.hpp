#pragma once

// The clock of the app's events. A time namespace shifts the app's monotonic clock, but the app
// shares its buffers with the consumer daemon and with other apps, so it must use the daemon's.

#include <sys/types.h>

#include "bridge/system.hpp"

namespace clrtap::bridge::trace_clock {

/// Whether the app is in a time namespace that shifts its monotonic clock.
bool is_app_shifted();

/// Makes UST use the clock of the session daemon `pid`, which is zero if the app cannot see it.
void follow(pid_t pid);

/// What a time of the app's own clock is on the trace's.
Nanos from_app_time(Nanos time);

}  // namespace clrtap::bridge::trace_clock
