#pragma once

#include <cstdint>

#include "base/time.hpp"

namespace clrtap::lttng {

/// The event with which the bridge proves that an app's events arrive. See bridge/status.hpp.
struct Heartbeat {
  std::uint32_t id = 0;
  std::uint32_t user = 0;
  Nanos time = 0;
  Nanos missed_since = 0;  // Zero unless the app may have lost events.
};

}  // namespace clrtap::lttng
