#pragma once

#include "inspect/procfs.hpp"

namespace clrtap::process {

/// When a process lived, and whether it still runs.
struct Presence {
  enum class State : std::uint8_t {
    unchecked,
    running,
    unknown,  // The process is not visible in /proc, so its exit cannot be seen.
    exited,
  };

  State state = State::unchecked;
  Nanos born = 0;  // Earlier events with its key belong to an earlier process.
  Nanos first_seen = never;
  Nanos last_seen = 0;
  Nanos exited_by = never;
  std::uint32_t visible_pid = 0;  // In clrtap's pid namespace.
  std::uint64_t start_ticks = 0;  // Tells this process from a later one with its pid.

  [[nodiscard]] bool is_running() const { return state == State::running; }
  [[nodiscard]] bool is_unknown() const { return state == State::unknown; }
  [[nodiscard]] bool has_exited() const { return state == State::exited; }

  /// Adopts `pid` as this process, unless that pid's process started after `last_seen`. Returns the
  /// usage if the process is running.
  std::optional<inspect::Usage> find_at(const inspect::Procfs& procfs, std::uint32_t pid,
                                        Nanos now);
  /// Checks that a running process still runs, and returns its usage if so.
  std::optional<inspect::Usage> poll(const inspect::Procfs& procfs, Nanos now);
  void mark_exited(Nanos time);
};

}  // namespace clrtap::process
