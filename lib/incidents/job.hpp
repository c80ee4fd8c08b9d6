#pragma once

// The messages between the daemon and a worker process. Both are the same build of clrtap.

#include "base/archive.hpp"
#include "clr/event.hpp"
#include "incidents/settings.hpp"

namespace clrtap::incidents {

/// The hidden subcommand. It reads a Job on standard input, and writes a Result.
constexpr const char* worker_command = "incident-worker";

struct LongPause {
  Nanos end = 0;
  Nanos length = 0;
  Nanos time_to_suspend = 0;
  std::uint32_t number = 0;
  std::string generation;
  std::string reason;
  std::string kind;
  void persist(Archive& archive) {
    archive.fields(1, end, length, time_to_suspend, number, generation, reason, kind);
  }
};

/// The cause of an incident, and the process that it is about.
struct Trigger {
  Measure measure = Measure::capture;
  double value = 0;
  double limit = 0;
  Nanos duration = 0;
  std::optional<LongPause> pause;

  std::string app;
  std::string host;         // Empty for this host.
  clr::ProcessKey process;  // A pid of zero stands for every process of the host.
  Nanos time = 0;           // On the clock of the host's events.
  Nanos unix_offset = 0;

  [[nodiscard]] Nanos start() const { return saturating_sub(time, pause ? pause->length : 0); }
  void persist(Archive& archive) {
    archive.fields(1, measure, value, limit, duration, pause, app, host, process, time,
                   unix_offset);
  }
};

/// Whether the key in a trigger, `named`, covers the process `seen`. A namespace of zero is
/// unknown, and matches any.
constexpr bool names_process(const clr::ProcessKey& named, const clr::ProcessKey& seen) {
  return named.pid == 0 ||
         (seen.pid == named.pid && (seen.pid_namespace == 0 || named.pid_namespace == 0 ||
                                    seen.pid_namespace == named.pid_namespace));
}

struct Job {
  enum class Kind : std::uint8_t { list, write, command };
  Kind kind = Kind::list;
  std::string directory;
  std::size_t max_count = 0;
  std::uint64_t max_size = 0;
  Trigger trigger;

  std::string relay_directory;
  std::string local_sessions;  // The prefix of the names of this host's sessions.
  Nanos from = 0;
  Nanos until = 0;
  Nanos ready_at = 0;  // The local time by which the relay has every event up to `until`.

  std::string folder;  // The incident's folder, in which the command runs.
  std::vector<std::string> command;
  Nanos command_timeout = 0;

  /// How long the worker process may run. Reading the relay's files takes seconds, and the rest of
  /// the five minutes allows for a slow disk and for waiting on other workers.
  [[nodiscard]] Nanos time_limit() const {
    return (5 * minute) + (kind == Kind::command ? command_timeout : 0);
  }
  void persist(Archive& archive) {
    archive.fields(1, kind, directory, max_count, max_size, trigger, relay_directory,
                   local_sessions, from, until, ready_at, folder, command, command_timeout);
  }
};

/// An incident whose folder has been written.
struct Incident {
  std::string folder;
  Nanos unix_time = 0;
  std::string app;
  std::uint32_t pid = 0;
  std::string rule;
  void persist(Archive& archive) { archive.fields(1, folder, unix_time, app, pid, rule); }
};

struct Result {
  std::string folder;  // The folder that the job wrote.
  std::string error;
  /// The newest incidents on disk, if they were listed.
  std::optional<std::vector<Incident>> newest;
  void persist(Archive& archive) { archive.fields(1, folder, error, newest); }
};

}  // namespace clrtap::incidents
