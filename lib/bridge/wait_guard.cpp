#include "bridge/wait_guard.hpp"

#include <sys/resource.h>

#include "bridge/connection.hpp"

namespace clrtap::bridge {
namespace {

/// How often the process's other threads have gone to sleep. UST's do after each message.
long sleeps_of_other_threads() {
  rusage process{};
  rusage thread{};
  ::getrusage(RUSAGE_SELF, &process);
  ::getrusage(RUSAGE_THREAD, &thread);
  return process.ru_nvcsw - thread.ru_nvcsw;
}

/// More than UST's threads need to settle once they have connected.
constexpr long sleeps_that_show_progress = 6;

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
  long sleeps = 0;
  do {
    if (!is_connected) {
      // Until then UST is not waiting for the daemon, but for the disk or a CPU.
      is_connected = Connection::find().is_whole();
      sleeps = sleeps_of_other_threads();
      patience_.note_progress();
    } else if (app_ == App::starting &&
               sleeps_of_other_threads() - sleeps >= sleeps_that_show_progress) {
      sleeps = sleeps_of_other_threads();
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
