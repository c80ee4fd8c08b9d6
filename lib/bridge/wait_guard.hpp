#pragma once

#include <atomic>
#include <cstdint>

#include "bridge/patience.hpp"
#include "bridge/system.hpp"

namespace clrtap::bridge {

/// While it exists, a thread watches the calls into UST that wait for a session daemon. When
/// `patience` runs out, that thread ends the waits by shutting UST's sockets down.
class WaitGuard {
 public:
  /// Whether the app's own code is running yet. If not, all activity in the process is UST's.
  enum class App : std::uint8_t { starting, running };

  WaitGuard(Patience& patience, App app) : patience_{patience}, app_{app}, thread_{*this} {}
  WaitGuard(const WaitGuard&) = delete;
  WaitGuard& operator=(const WaitGuard&) = delete;
  ~WaitGuard() { finish(); }

  /// False if the system has refused the thread.
  explicit operator bool() const { return static_cast<bool>(thread_); }
  [[nodiscard]] bool has_given_up() const { return has_given_up_; }
  /// Ends the watch, after which has_given_up() no longer changes.
  void finish();

  void run();

 private:
  void wait_while_served();

  Patience& patience_;
  App app_;
  Latch finished_;
  std::atomic<bool> has_given_up_ = false;
  Thread thread_;  // Last, as it uses the others.
};

/// The same for UST's destructor, which needs a lock that UST holds while it waits for a daemon.
/// The thread ends with the process.
void guard_exit();

}  // namespace clrtap::bridge
