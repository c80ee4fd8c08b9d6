#include "bridge/tracer.hpp"

#include <lttng/ust-version.h>

#include "bridge/call_sites.hpp"
#include "bridge/descriptors.hpp"
#include "bridge/trace_clock.hpp"

namespace clrtap::bridge {
namespace {

/// The longest that a starting app waits for a daemon that is busy with other apps. It is just
/// below UST's own limit, at which UST would go on without telling the bridge.
constexpr Nanos longest_wait_at_start = 2900 * millisecond;
/// A late load holds the loader's lock, which the app's threads may need.
constexpr Nanos longest_wait_later = Patience::quiet_slices * Patience::slice;

/// If UST cannot start its two threads, it waits 3 s for them and then crashes the app's exit.
bool can_start_two_threads() {
  struct Idle {
    Latch released;
    void run() const { released.wait(second); }
  } idle;
  const Thread first{idle};
  const Thread next{idle};
  idle.released.set();
  return first && next;
}

bool has_enough_descriptors(WaitGuard::App app) {
  const int needed = descriptors::for_connecting() + descriptors::reserve;
  if (app == WaitGuard::App::starting && !descriptors::are_free(needed)) {
    descriptors::raise_limit();
  }
  return descriptors::are_free(needed);
}

bool load_support() {
  if constexpr (LTTNG_UST_MINOR_VERSION < 15) {
    descriptors::cap_huge_limit();
  }
  return ust.has_support() || ust.load_support();
}

}  // namespace

Tracer::Tracer(Providers& providers) : providers_{providers} {
  // UST's libraries register for membarrier, which takes 10 ms once a process has a second thread.
  load_support();
}

std::optional<Trouble> Tracer::check_surroundings(Patience& patience) {
  using File = WaitFile::State;
  auto& [roots, users] = daemons_;
  const File roots_file = roots.wait_file().prepare();
  const File users_file = users.is_looked_for() ? users.wait_file().prepare() : File::rejected;
  if (roots_file == File::no_room || users_file == File::no_room) {
    return Trouble::no_shared_memory;
  }
  if (roots_file == File::dangerous || users_file == File::dangerous) {
    return Trouble::bad_wait_file;
  }

  using Daemon = SessionDaemon::State;
  const Daemon users_daemon = users_file == File::ready ? users.probe(patience) : Daemon::absent;
  const Daemon roots_daemon = roots_file == File::ready ? roots.probe(patience) : Daemon::absent;
  if (roots_daemon == Daemon::hung || users_daemon == Daemon::hung) {
    return Trouble::daemon_hung;
  }
  // UST looks at the file only once, so loading it now would shut out root's daemon for good.
  if (roots_file == File::rejected && users_daemon == Daemon::absent) {
    return Trouble::bad_wait_file;
  }

  if (users_daemon == Daemon::accepting || roots_daemon == Daemon::accepting) {
    trace_clock::follow(users_daemon == Daemon::accepting ? users.pid() : roots.pid());
  } else if (trace_clock::is_app_shifted()) {
    return Trouble::no_daemon;  // Only the daemon can show which clock is the right one.
  }
  return std::nullopt;
}

std::optional<Trouble> Tracer::load_guarded(Patience& patience, WaitGuard::App app) {
  WaitGuard guard{patience, app};
  if (!guard || !can_start_two_threads() || !call_sites::attach() || !ust.load_tracer()) {
    return Trouble::no_ust;
  }
  while (!guard.has_given_up() && providers_.register_next()) {
  }
  if (!guard.has_given_up()) {
    heartbeat_.attach();
  }
  guard.finish();
  return guard.has_given_up() ? std::optional{Trouble::daemon_hung} : std::nullopt;
}

std::optional<Trouble> Tracer::load(WaitGuard::App app) {
  if (!has_enough_descriptors(app)) {
    return Trouble::no_descriptors;
  }
  if (!load_support()) {
    return Trouble::no_ust;
  }
  Patience patience{app == WaitGuard::App::starting ? longest_wait_at_start : longest_wait_later};
  std::optional<Trouble> trouble = check_surroundings(patience);
  if (trouble) {
    return trouble;
  }

  if (app == WaitGuard::App::starting) {
    trouble = load_guarded(patience, app);
  } else {
    // UST names the app and its own threads after the thread that loads it.
    struct LateLoad {
      Tracer& tracer;
      Patience& patience;
      std::optional<Trouble>& trouble;
      void run() const {
        set_thread_name(tracer.app_name_);
        trouble = tracer.load_guarded(patience, WaitGuard::App::running);
      }
    } late_load{*this, patience, trouble};
    trouble = Trouble::no_ust;
    const Thread thread{late_load};
  }
  if (ust.has_tracer()) {
    for (SessionDaemon& daemon : daemons_) {
      daemon.wait_file().find_ust_mapping();
    }
  }
  return trouble;
}

void Tracer::register_rest() {
  while (providers_.register_next()) {
  }
  heartbeat_.attach();
}

}  // namespace clrtap::bridge
