#pragma once

#include <optional>

namespace clrtap::replay {

/// How a supervised process ended.
struct Ending {
  int status = 0;
  /// The signal, such as SIGINT or SIGPIPE, that asked either process to end. Otherwise zero.
  int interruption = 0;
  /// The signal, such as SIGABRT, that the child died of unasked. Otherwise zero.
  int crash = 0;
};

/// Forks, and returns nothing in the child, which goes on to do the work. The parent waits until
/// the child has ended, and kills it on a signal that asks the program to end. The parent can so
/// clean up however the work ends. Those signals stay blocked in the parent until end_by().
std::optional<Ending> fork_and_supervise();

/// Ends this process by `signal`, so that its own parent sees the true cause.
[[noreturn]] void end_by(int signal);

}  // namespace clrtap::replay
