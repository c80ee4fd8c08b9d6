#pragma once

#include "sources/lttng/control/embedded_daemon.hpp"

namespace clrtap::lttng {

/// Sees to it that there is a session daemon and a relay: someone else's, or else our own.
class Daemons {
 public:
  enum class Which : std::uint8_t { session_daemon, relay };

  Daemons(const Settings& settings, const std::filesystem::path& state_directory);

  void on_reachable(Which which);
  /// Starts one if that is ours to do. True if ours is starting or ending, and needs a moment.
  bool on_missing(Which which);
  /// Ends our own if it has not answered for too long, so that a new one is started.
  void on_silent(Which which, Nanos silence);

  /// See EmbeddedDaemon::restore_files.
  void restore_files();

  /// Whether either is our own.
  bool owns_any();
  /// Ends our own, by force once `patience` is over.
  void stop(Nanos patience);

 private:
  struct Slot {
    EmbeddedDaemon daemon;
    Nanos foreign_seen = never;
    Nanos retry_at = 0;
    bool has_answered = false;  // Our own, since it was started.
    Nanos dismissed_at = never;
  };
  static void dismiss(Slot& unreachable);
  Slot& slot(Which which) { return which == Which::relay ? relay_ : session_daemon_; }

  const Settings& settings_;
  Slot session_daemon_;
  Slot relay_;
};

}  // namespace clrtap::lttng
