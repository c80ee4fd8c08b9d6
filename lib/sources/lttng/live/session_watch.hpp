#pragma once

#include <functional>
#include <string>

#include "base/event_loop.hpp"

namespace clrtap::lttng {

/// Knows how one session fares at the relay: by reading it, or by asking the collector that does.
class SessionWatch {
 public:
  enum class State : std::uint8_t {
    connecting,
    reading,
    stalled,
    unreachable,
    bad_data,
    ended,
    superseded
  };

  /// `on_change` is posted to the loop whenever the state has changed.
  SessionWatch(EventLoop& loop, std::function<void()> on_change)
      : loop_{loop}, on_change_{std::move(on_change)} {}
  SessionWatch(const SessionWatch&) = delete;
  SessionWatch& operator=(const SessionWatch&) = delete;
  virtual ~SessionWatch() = default;

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] bool is_attached() const {
    return state_ == State::reading || state_ == State::stalled;
  }
  [[nodiscard]] Nanos time_in_state() const { return elapsed(since_, monotonic_now()); }
  /// Why it is not attached.
  [[nodiscard]] const std::string& cause() const { return cause_; }
  /// Whether all that counts has been read, now that another session has taken over.
  [[nodiscard]] virtual bool is_drained() const = 0;
  /// For a sender: whether the collector advises a new session, though this one is being read.
  [[nodiscard]] virtual bool advises_renewal() const { return false; }

 protected:
  void enter(State state, std::string cause = {}) {
    cause_ = std::move(cause);
    if (state != state_) {
      state_ = state;
      since_ = monotonic_now();
      loop_.post(on_change_);
    }
  }

 private:
  EventLoop& loop_;
  std::function<void()> on_change_;
  State state_ = State::connecting;
  Nanos since_ = monotonic_now();
  std::string cause_;
};

}  // namespace clrtap::lttng
