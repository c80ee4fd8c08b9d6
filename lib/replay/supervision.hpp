#pragma once

#include <optional>

namespace clrtap::replay {

/// How a supervised process ended.
struct Ending {
  int status = 0;
  /// The signal, such as SIGINT or SIGPIPE, that asked either process to end. Otherwise zero.
  int interruption = 0;
  /// The signal, such as SIGABRT, with which the child crashed. Otherwise zero.
  int crash = 0;
};

/// Forks, so that the parent can clean up however the work ends. The child gets nullopt, and does
/// the work. The parent waits for the child, and kills it if a signal asks the program to end.
/// Those signals stay blocked in the parent until end_by().
std::optional<Ending> fork_and_supervise();

/// Ends this process by `signal`, so that its own parent sees the true cause.
[[noreturn]] void end_by(int signal);

}  // namespace clrtap::replay
