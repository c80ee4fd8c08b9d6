#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "base/worker_thread.hpp"
#include "sources/lttng/control/room.hpp"

namespace clrtap::lttng {

/// By the name of a session: a time on its own host's monotonic clock.
using SessionTimes = std::map<std::string, Nanos>;

/// Empties those files of these sessions' rings whose events are all before the session's time, and
/// returns the bytes that all clrtaps' sessions still hold. Each stream's newest file stays, which
/// shows an incident that the stream was whole, however long it has been quiet.
///
/// A file is emptied and not removed, because a viewer that attaches at the beginning makes the
/// relay open each. Its index stays, from which the viewer sees that it has read those packets.
std::uint64_t trim_rings(const std::filesystem::path& relay_directory,
                         const SessionTimes& needed_since);

/// Trims the rings every few seconds, off the event loop. They are in memory, and would otherwise
/// fill up on the quietest host.
class RingTrimmer {
 public:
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
