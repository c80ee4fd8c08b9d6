#include "bridge/wait_guard.hpp"

#include <sys/resource.h>

#include "bridge/connection.hpp"

namespace clrtap::bridge {
namespace {

Nanos cpu_time_of(const rusage& usage) {
  return ((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * second) +
         ((usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000);
}

/// What the process's other threads have done so far.
struct Activity {
  long sleeps;     // UST sleeps after each message from the daemon.
  Nanos cpu_time;  // It maps a large buffer without sleeping.

  static Activity so_far() {
    rusage process{};
    rusage thread{};
    ::getrusage(RUSAGE_SELF, &process);
    ::getrusage(RUSAGE_THREAD, &thread);
    return {process.ru_nvcsw - thread.ru_nvcsw, cpu_time_of(process) - cpu_time_of(thread)};
  }

  /// The margins are more than UST's threads need to settle once they have connected.
  [[nodiscard]] bool is_well_beyond(const Activity& earlier) const {
    return sleeps - earlier.sleeps >= 6 || cpu_time - earlier.cpu_time >= 2 * millisecond;
  }
};

struct ExitGuard {
  static void run() {
    sleep_for(Patience::quiet_slices * Patience::slice);
    // UST would answer the loss of its command socket with a connect, which may block as well.
    Connection::find().shut_down_requests();
    sleep_for(2 * Patience::slice);
    Connection::find().shut_down();
  }
};

}  // namespace

void WaitGuard::finish() {
  finished_.set();
  if (thread_ && !has_given_up_) {
    patience_.tell_others();
  }
  thread_.join();
}

void WaitGuard::wait_while_served() {
  bool is_connected = false;
  Activity seen{};
  do {
    if (!is_connected) {
      // Until then UST is not waiting for the daemon, but for the disk or a CPU.
      is_connected = Connection::find().is_whole();
      seen = Activity::so_far();
      patience_.note_progress();
    } else if (app_ == App::starting && Activity::so_far().is_well_beyond(seen)) {
      seen = Activity::so_far();
      patience_.note_progress();
      patience_.tell_others();
    }
  } while (!finished_.is_set() && patience_.wait());
}

void WaitGuard::run() {
  if (finished_.wait(Patience::slice)) {
    return;
  }
  wait_while_served();
  // A shutdown in the middle of a command only makes UST connect again and go on waiting.
  while (!finished_.is_set()) {
    has_given_up_ = true;
    Connection::find().shut_down();
    finished_.wait(Patience::slice);
  }
}

void guard_exit() {
  static constinit ExitGuard guard;
  Thread{guard}.detach();
}

}  // namespace clrtap::bridge
