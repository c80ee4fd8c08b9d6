#pragma once

#include "sources/lttng/control/embedded_daemon.hpp"

namespace clrtap::lttng {

/// Ensures that there is a session daemon and a relay: someone else's, or else our own.
class Daemons {
 public:
  enum class Which : std::uint8_t { session_daemon, relay };

  Daemons(const Settings& settings, const std::filesystem::path& state_directory);

  void on_reachable(Which which);
  /// Starts the daemon if clrtap should. True while clrtap's own is starting or ending.
  bool on_missing(Which which);
  /// Kills clrtap's own daemon, for a restart, once `silence` exceeds `replace_daemon_after`.
  void on_unresponsive(Which which, Nanos silence);

  /// See EmbeddedDaemon::restore_files.
  void restore_files();

  /// Whether clrtap started either daemon.
  bool owns_any();
  /// Ends clrtap's own daemons, and kills those that are still running after `patience`.
  void stop(Nanos patience);

 private:
  struct Slot {
    EmbeddedDaemon daemon;
    Nanos foreign_seen = never;  // When someone else's daemon last answered.
    Nanos retry_at = 0;
    bool has_answered = false;  // clrtap's own daemon has answered since it was started.
    Nanos asked_to_stop_at = never;
  };
  static void end_unreachable(Slot& unreachable);
  Slot& slot(Which which) { return which == Which::relay ? relay_ : session_daemon_; }

  const Settings& settings_;
  Slot session_daemon_;
  Slot relay_;
};

}  // namespace clrtap::lttng
