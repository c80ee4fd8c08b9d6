#include "replay/supervision.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <tuple>

#include "base/files.hpp"

namespace clrtap::replay {
namespace {

/// The signals that ask the program to end, except any that are ignored, as SIGHUP is under nohup.
sigset_t interruptions() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    struct sigaction action{};
    if (::sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) {
      ::sigaddset(&signals, signal);
    }
  }
  return signals;
}

Ending await_child(pid_t child, const sigset_t& awaited) {
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (const int signal = ::sigwaitinfo(&awaited, nullptr); signal > 0 && signal != SIGCHLD) {
      ::kill(child, SIGKILL);
      ::waitpid(child, nullptr, 0);
      return {.interruption = signal};
    }
  }
  if (WIFEXITED(status)) {
    return {.status = WEXITSTATUS(status)};
  }
  const int signal = WTERMSIG(status);
  return ::sigismember(&awaited, signal) == 1 ? Ending{.interruption = signal}
                                              : Ending{.crash = signal};
}

}  // namespace

std::optional<Ending> fork_and_supervise() {
  std::ignore = std::signal(SIGCHLD, SIG_DFL);  // Ignoring SIGCHLD would lose the child's status.
  sigset_t awaited = interruptions();
  ::sigaddset(&awaited, SIGCHLD);
  sigset_t previous;
  ::pthread_sigmask(SIG_BLOCK, &awaited, &previous);
  const pid_t child = ::fork();
  if (child > 0) {
    return await_child(child, awaited);
  }
  ::pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (child < 0) {
    throw_errno("cannot start a process");
  }
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  return std::nullopt;
}

void end_by(int signal) {
  sigset_t only;
  ::sigemptyset(&only);
  ::sigaddset(&only, signal);
  std::ignore = std::raise(signal);
  ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  ::_exit(128 + signal);  // The first process of a container is not ended by its own signals.
}

}  // namespace clrtap::replay
