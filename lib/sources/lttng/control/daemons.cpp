#include "sources/lttng/control/daemons.hpp"

#include <sys/stat.h>

#include <thread>

#include "base/log.hpp"
#include "sources/lttng/control/control.hpp"

namespace clrtap::lttng {

Daemons::Daemons(const Settings& settings, const std::filesystem::path& state_directory)
    : settings_{settings},
      session_daemon_{{"lttng-sessiond", state_directory}},
      relay_{{"lttng-relayd", state_directory}} {}

void Daemons::on_reachable(Which which) {
  Slot& known = slot(which);
  if (which == Which::session_daemon && !known.has_answered && known.daemon.running()) {
    // The daemon inherits clrtap's umask, but apps that wait for it need to open this file. See
    // docs/bridge.md.
    ::chmod((control::socket_directory() / "lttng-sessiond.pid").c_str(), 0644);
  }
  known.has_answered = known.daemon.running();
  known.foreign_seen = known.has_answered ? never : monotonic_now();
}

/// An ordinary user's session daemon has its sockets in the state folder. Once they have been
/// removed, neither clrtap nor an app can reach that daemon again.
void Daemons::end_unreachable(Slot& unreachable) {
  constexpr Nanos patience = 2 * second;
  if (unreachable.asked_to_stop_at == never) {
    log::warning("{} has lost its socket; ending it", unreachable.daemon.program());
    unreachable.asked_to_stop_at = monotonic_now();
    // After an orderly end, running apps register with the next daemon at once.
    unreachable.daemon.ask_to_stop();
  } else if (elapsed(unreachable.asked_to_stop_at, monotonic_now()) > patience) {
    unreachable.daemon.kill();
  }
}

bool Daemons::on_missing(Which which) {
  constexpr Nanos start_interval = 2 * second;
  Slot& known = slot(which);
  const Nanos now = monotonic_now();
  if (known.daemon.running()) {
    if (which == Which::session_daemon && known.has_answered) {
      end_unreachable(known);
      return true;
    }
    on_unresponsive(which, known.daemon.age());
    return known.daemon.age() < settings_.daemon_timeout;
  }
  // Someone else's daemon is probably restarting, which would fail if ours took its place.
  const bool may_return = known.foreign_seen != never &&
                          elapsed(known.foreign_seen, now) < settings_.replace_daemon_after;
  if (!settings_.start_daemons || may_return || now < known.retry_at ||
      (which == Which::relay && !settings_.relay.on_loopback())) {
    return false;
  }
  known.retry_at = now + start_interval;
  known.has_answered = false;
  known.asked_to_stop_at = never;
  try {
    known.daemon.start(which == Which::relay ? relay_arguments(settings_)
                                             : session_daemon_arguments());
  } catch (const std::system_error& error) {
    log::error("{} (LTTng's daemons are in the package lttng-tools)", error.what());
  }
  return known.daemon.running();
}

void Daemons::on_unresponsive(Which which, Nanos silence) {
  EmbeddedDaemon& daemon = slot(which).daemon;
  if (std::min(silence, daemon.age()) > settings_.replace_daemon_after && daemon.running()) {
    log::warning("{} does not answer; ending it", daemon.program());
    daemon.kill();
  }
}

void Daemons::restore_files() {
  for (EmbeddedDaemon* daemon : {&session_daemon_.daemon, &relay_.daemon}) {
    try {
      daemon->restore_files();
    } catch (const std::system_error& error) {
      log::error("{}", error.what());
    }
  }
}

bool Daemons::owns_any() { return session_daemon_.daemon.running() || relay_.daemon.running(); }

void Daemons::stop(Nanos patience) {
  const Nanos deadline = monotonic_now() + patience;
  // The session daemon goes first, because it still talks to the relay as it ends.
  for (EmbeddedDaemon* daemon : {&session_daemon_.daemon, &relay_.daemon}) {
    daemon->ask_to_stop();
    while (daemon->running() && monotonic_now() < deadline) {
      std::this_thread::sleep_for(as_duration(10 * millisecond));
    }
    daemon->kill();
  }
}

}  // namespace clrtap::lttng
