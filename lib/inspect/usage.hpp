#pragma once

#include "base/time.hpp"

namespace clrtap::inspect {

/// What the kernel says of a running process.
struct Usage {
  Nanos user_time = 0;
  Nanos system_time = 0;
  std::uint64_t resident_bytes = 0;
  std::uint64_t threads = 0;
  Nanos started = 0;
  /// The start time in the kernel's clock ticks. Unlike `started`, this never changes, so it can
  /// tell a process from a later one with the same pid.
  std::uint64_t start_ticks = 0;
};

}  // namespace clrtap::inspect
