#pragma once

// What passes between the daemon and a worker process, which is always the same program.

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

/// Why there is an incident, and of whom.
struct Trigger {
  Measure measure = Measure::capture;
  double value = 0;
  double limit = 0;
  Nanos duration = 0;
  std::optional<LongPause> pause;

  std::string app;
  std::string host;         // Empty for this one.
  clr::ProcessKey process;  // A pid of zero stands for every process of the host.
  Nanos time = 0;           // On the clock of the host's events.
  Nanos unix_offset = 0;

  [[nodiscard]] Nanos start() const { return elapsed(pause ? pause->length : 0, time); }
  void persist(Archive& archive) {
    archive.fields(1, measure, value, limit, duration, pause, app, host, process, time,
                   unix_offset);
  }
};

/// Whether `seen` is the process that a trigger names. A trace need not say the namespace.
constexpr bool is_of(const clr::ProcessKey& named, const clr::ProcessKey& seen) {
  return named.pid == 0 || (seen.pid == named.pid &&
                            (seen.pid_namespace == 0 || seen.pid_namespace == named.pid_namespace));
}

struct Job {
  enum class Kind : std::uint8_t { list, write, command };
  Kind kind = Kind::list;
  std::string directory;
  std::size_t max_count = 0;
  std::uint64_t max_size = 0;
  Trigger trigger;

  std::string relay_directory;
  std::string local_sessions;  // The start of their names.
  Nanos from = 0;
  Nanos until = 0;
  Nanos ready_at = 0;  // When, on this machine's clock, the relay has all up to `until`.

  std::string folder;  // For the command.
  std::vector<std::string> command;
  Nanos command_timeout = 0;

  /// Reading a full ring takes seconds; the rest is for a slow disk and for other writers.
  [[nodiscard]] Nanos time_limit() const {
    return (5 * minute) + (kind == Kind::command ? command_timeout : 0);
  }
  void persist(Archive& archive) {
    archive.fields(1, kind, directory, max_count, max_size, trigger, relay_directory,
                   local_sessions, from, until, ready_at, folder, command, command_timeout);
  }
};

/// An incident on disk.
struct Kept {
  std::string folder;
  Nanos unix_time = 0;
  std::string app;
  std::uint32_t pid = 0;
  std::string rule;
  void persist(Archive& archive) { archive.fields(1, folder, unix_time, app, pid, rule); }
};

struct Result {
  std::string folder;  // The one that was written.
  std::string error;
  std::optional<std::vector<Kept>> newest;  // What the directory now holds, if that is known.
  void persist(Archive& archive) { archive.fields(1, folder, error, newest); }
};

}  // namespace clrtap::incidents
