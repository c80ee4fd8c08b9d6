#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "sources/lttng/relay/settings.hpp"

namespace clrtap::lttng {

/// An LTTng daemon that clrtap starts where there is none. It leads a process group of its own and
/// outlives a SIGKILL of clrtap, whose successor adopts it through a file in the state folder.
class EmbeddedDaemon {
 public:
  /// Adopts the daemon that an earlier run left, if it is still running.
  EmbeddedDaemon(std::string program, const std::filesystem::path& state_directory);

  /// Throws std::system_error if the program cannot be run.
  void start(const std::vector<std::string>& arguments);
  /// Whether the daemon runs. If it has exited, this logs its last message and kills its group.
  bool running();
  /// Writes the pid file again if it has been removed. The daemon keeps writing to a log that has
  /// been removed, so from then on each call copies that log to its old place. Throws
  /// std::system_error.
  void restore_files();
  void ask_to_stop();
  void kill();

  [[nodiscard]] const std::string& program() const { return program_; }
  [[nodiscard]] Nanos age() const { return elapsed(started_, monotonic_now()); }

 private:
  void forget();

  std::string program_;
  std::filesystem::path pid_file_;
  std::filesystem::path log_file_;
  FileDescriptor log_;  // What the daemon writes to, even if that has been removed.
  pid_t pid_ = 0;
  std::vector<pid_t> unreaped_;
  std::string identity_;
  Nanos started_ = 0;
  bool was_asked_to_stop_ = false;
};

std::vector<std::string> session_daemon_arguments();
/// The relay has no authentication, so all three of its ports stay on loopback.
std::vector<std::string> relay_arguments(const Settings& settings);

}  // namespace clrtap::lttng
