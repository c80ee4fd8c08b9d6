#include "lttng/daemons.hpp"

#include <thread>

#include "support/log.hpp"

namespace clrtap::lttng {

Daemons::Daemons(const Settings& settings, const std::filesystem::path& state_directory)
    : settings_{settings},
      session_daemon_{{"lttng-sessiond", state_directory}},
      relay_{{"lttng-relayd", state_directory}} {}

void Daemons::on_reachable(Which which) {
  Slot& known = slot(which);
  known.foreign_seen = known.daemon.running() ? never : monotonic_now();
}

bool Daemons::on_missing(Which which) {
  constexpr Nanos start_interval = 2 * second;
  Slot& known = slot(which);
  const Nanos now = monotonic_now();
  if (known.daemon.running()) {
    on_silent(which, known.daemon.age());
    return known.daemon.age() < settings_.daemon_timeout;
  }
  // Someone else's is probably being restarted, and ours would take its place and make that fail.
  const bool may_return = known.foreign_seen != never &&
                          elapsed(known.foreign_seen, now) < settings_.replace_daemon_after;
  if (!settings_.start_daemons || may_return || now < known.retry_at ||
      (which == Which::relay && !settings_.relay.on_loopback())) {
    return false;
  }
  known.retry_at = now + start_interval;
  try {
    known.daemon.start(which == Which::relay ? relay_arguments(settings_)
                                             : session_daemon_arguments());
  } catch (const std::system_error& error) {
    log::error("{} (LTTng's daemons are in the package lttng-tools)", error.what());
  }
  return known.daemon.running();
}

void Daemons::on_silent(Which which, Nanos silence) {
  EmbeddedDaemon& daemon = slot(which).daemon;
  if (std::min(silence, daemon.age()) > settings_.replace_daemon_after && daemon.running()) {
    log::warning("{} does not answer; ending it", daemon.program());
    daemon.kill();
  }
}

bool Daemons::owns_any() { return session_daemon_.daemon.running() || relay_.daemon.running(); }

void Daemons::stop(Nanos patience) {
  const Nanos deadline = monotonic_now() + patience;
  // The session daemon first: it has last words for the relay.
  for (EmbeddedDaemon* daemon : {&session_daemon_.daemon, &relay_.daemon}) {
    daemon->ask_to_stop();
    while (daemon->running() && monotonic_now() < deadline) {
      std::this_thread::sleep_for(as_duration(10 * millisecond));
    }
    daemon->kill();
  }
}

}  // namespace clrtap::lttng
