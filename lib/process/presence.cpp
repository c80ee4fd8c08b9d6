#include "process/presence.hpp"

namespace clrtap::process {

std::optional<inspect::Usage> Presence::find_at(const inspect::Procfs& procfs, std::uint32_t pid,
                                                Nanos now) {
  const auto usage = procfs.usage(pid);
  if (!usage && procfs.is_hidden(pid)) {
    state = State::unknown;
  } else if (!usage || usage->started > last_seen) {
    mark_exited(usage ? usage->started : now);
  } else {
    state = State::running;
    visible_pid = pid;
    start_ticks = usage->start_ticks;
  }
  return is_running() ? usage : std::nullopt;
}

std::optional<inspect::Usage> Presence::poll(const inspect::Procfs& procfs, Nanos now) {
  const auto usage = procfs.usage(visible_pid);
  if (!usage || usage->start_ticks != start_ticks) {
    mark_exited(usage ? usage->started : now);
  }
  return is_running() ? usage : std::nullopt;
}

void Presence::mark_exited(Nanos time) {
  state = State::exited;
  exited_by = std::min(exited_by, std::max(time, last_seen));
}

}  // namespace clrtap::process
