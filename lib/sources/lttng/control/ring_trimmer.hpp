#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "base/worker_thread.hpp"
#include "sources/lttng/control/room.hpp"

namespace clrtap::lttng {

/// A time for each session, by name, on the monotonic clock of that session's host.
using SessionTimes = std::map<std::string, Nanos>;

/// Empties each ring file whose events are all older than its session's time in `needed_since`.
/// Returns the bytes left in the rings of every clrtap's sessions. Each stream's newest file stays,
/// so that an incident can tell that the stream lost nothing, however long it has been quiet.
///
/// A file is emptied and not removed, because a viewer that attaches at the beginning makes the
/// relay open each. Its index stays, from which the viewer sees that it has read those packets.
std::uint64_t trim_rings(const std::filesystem::path& relay_directory,
                         const SessionTimes& needed_since);

/// Trims the rings every few seconds, off the event loop. The rings are in memory, and would
/// otherwise reach their full size even on a quiet host.
class RingTrimmer {
 public:
  /// Says from when each session's events are still needed.
  /// With `is_short`, the rings hold more than their file system has left, so all that has been
  /// counted should go, even if an incident might have wanted it.
  using Needs = std::function<SessionTimes(bool is_short)>;

  RingTrimmer(EventLoop& loop, std::filesystem::path relay_directory, Needs needs);

  /// The relay's file system, of which `held` is what the rings take. Nothing if it is not known.
  [[nodiscard]] std::optional<Space> space() const { return space_; }

 private:
  void step();

  std::filesystem::path relay_directory_;
  Needs needs_;
  WorkerThread thread_;
  std::optional<Space> space_;  // After the latest trim.
  Nanos next_trim_ = 0;
};

}  // namespace clrtap::lttng
