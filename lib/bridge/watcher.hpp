#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "bridge/connection.hpp"
#include "bridge/status.hpp"
#include "bridge/system.hpp"
#include "bridge/tracer.hpp"

namespace clrtap::bridge {

/// The bridge's thread. About once a second it checks whether the app's events are being recorded,
/// mends what it can, and reports as status.hpp describes. It must never be destroyed.
class Watcher {
 public:
  explicit Watcher(Providers& providers);

  /// Call it once, on the app's thread, when the runtime has been recognised. It loads UST, and
  /// leaves the rest to the watcher's thread.
  void start_tracing();
  /// The thread does nothing more after its current check.
  void stop() { is_stopped_ = true; }

  void run();

 private:
  /// Spaces out attempts to reconnect, from 1 s to 64 s apart.
  class BackOff {
   public:
    [[nodiscard]] bool is_over() const { return now() >= until_; }
    void begin();

   private:
    Nanos until_ = 0;
    Nanos pause_ = 0;
  };

  std::optional<Trouble> check();
  std::optional<Trouble> check_connection();
  bool refresh_connection(bool is_recording);
  Trouble withdraw();
  Trouble look_for_daemon();
  void mend_half_connection();
  void note_loss();
  void show(std::optional<Trouble> trouble) const;
  void beat();
  [[nodiscard]] Nanos time_to_next_check() const;

  Tracer tracer_;
  std::uint32_t id_;
  std::atomic<bool> is_recognised_ = false;
  std::atomic<bool> is_stopped_ = false;
  Latch has_started_;  // The app's thread uses the members below only until it sets this.

  std::optional<Trouble> trouble_;
  Nanos last_change_ = now();
  Nanos last_check_ = now();
  std::optional<Nanos> missed_since_;
  std::optional<Nanos> last_beat_period_;

  Connection connection_;
  bool was_recording_ = false;
  bool is_answered_ = false;
  bool is_withdrawn_ = false;
  Nanos last_connected_ = 0;  // Kept only while withdrawn.
  std::optional<Nanos> half_connected_since_;
  BackOff back_off_;
};

}  // namespace clrtap::bridge
