#include "base/child.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

#include "base/files.hpp"
#include "base/text.hpp"

namespace clrtap {
namespace {

struct SpawnOptions {
  explicit SpawnOptions(Streams streams) {
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, streams.input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, streams.output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, streams.errors, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  }
  SpawnOptions(const SpawnOptions&) = delete;
  SpawnOptions& operator=(const SpawnOptions&) = delete;
  ~SpawnOptions() {
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
  }

  posix_spawn_file_actions_t files{};
  posix_spawnattr_t attributes{};
};

}  // namespace

pid_t start_program(std::vector<std::string> words, Streams streams) {
  const std::vector<char*> pointers = argument_vector(words);
  const SpawnOptions options{streams};
  pid_t pid = 0;
  errno = posix_spawnp(&pid, pointers.front(), &options.files, &options.attributes, pointers.data(),
                       environ);
  if (errno != 0) {
    throw_errno("cannot start " + words.front());
  }
  return pid;
}

std::optional<std::string> Child::poll() {
  // WNOWAIT leaves the child unreaped, so that its pid cannot be reused before its group is killed.
  siginfo_t end{};
  ::waitid(P_PID, static_cast<id_t>(pid_), &end, WEXITED | WNOHANG | WNOWAIT);
  if (end.si_pid == 0) {
    if (monotonic_now() > deadline_) {
      timed_out_ = true;
      ::kill(-pid_, SIGKILL);
    }
    return std::nullopt;
  }
  ::kill(-pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
  if (end.si_code != CLD_EXITED) {
    return timed_out_ ? "timed out" : fmt::format("was ended by signal {}", end.si_status);
  }
  return end.si_status == 0 ? "" : fmt::format("ended with status {}", end.si_status);
}

}  // namespace clrtap
