#pragma once

#include <array>
#include <optional>

#include "bridge/heartbeat.hpp"
#include "bridge/providers.hpp"
#include "bridge/session_daemon.hpp"
#include "bridge/status.hpp"
#include "bridge/wait_guard.hpp"

namespace clrtap::bridge {

/// Brings UST into the app, unless that could harm the app. One thread uses it at a time.
class Tracer {
 public:
  /// Call it on the thread that loads the runtime, before the bridge starts any thread.
  explicit Tracer(Providers& providers);

  /// Loads UST and describes the events to it, or says why not. After daemon_hung, UST may be
  /// loaded all the same, and then goes on connecting by itself.
  std::optional<Trouble> load(WaitGuard::App app);
  /// Describes the events that load() has left, which may wait 3 s for a session daemon.
  void register_rest();

  std::array<SessionDaemon, 2>& daemons() { return daemons_; }
  Heartbeat& heartbeat() { return heartbeat_; }

 private:
  std::optional<Trouble> check_surroundings(Patience& patience);
  std::optional<Trouble> load_guarded(Patience& patience, WaitGuard::App app);

  Providers& providers_;
  std::array<SessionDaemon, 2> daemons_{SessionDaemon{WaitFile::Owner::everyone},
                                        SessionDaemon{WaitFile::Owner::user}};
  Heartbeat heartbeat_;
  ThreadName app_name_ = thread_name();
};

}  // namespace clrtap::bridge
