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
  /// The start as the kernel has it, which is the same for as long as the process lives.
  std::uint64_t start_ticks = 0;
};

}  // namespace clrtap::inspect
