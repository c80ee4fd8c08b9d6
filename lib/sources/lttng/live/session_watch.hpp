#pragma once

#include <functional>
#include <string>

#include "base/event_loop.hpp"

namespace clrtap::lttng {

/// How one session fares at the relay.
struct WatchStatus {
  enum class State : std::uint8_t {
    connecting,
    reading,
    stalled,      // Some stream gives neither data nor a sign of life.
    unreachable,  // The relay, or a sender's collector.
    bad_data,
    ended,       // The relay does not have the session.
    superseded,  // A sender's collector reads a later session of this host.
  };

  State state = State::ended;
  Nanos since = 0;
  std::string cause;  // Why it is not attached.
  /// Another session has taken over, and all that counts of this one has been read.
  bool is_drained = false;
  bool is_caught_up = false;     // The latest round has read all that the relay had.
  bool advises_renewal = false;  // A sender's collector does, though it is reading this session.

  [[nodiscard]] bool is_attached() const {
    return state == State::reading || state == State::stalled;
  }
};

/// Keeps a WatchStatus current: by reading the session, or by asking the collector that does.
class SessionWatch {
 public:
  using State = WatchStatus::State;

  /// `on_change` is posted to the loop whenever the state has changed.
  SessionWatch(EventLoop& loop, std::function<void()> on_change)
      : loop_{loop}, on_change_{std::move(on_change)} {}
  SessionWatch(const SessionWatch&) = delete;
  SessionWatch& operator=(const SessionWatch&) = delete;
  virtual ~SessionWatch() = default;

  [[nodiscard]] virtual WatchStatus status() const { return status_; }

 protected:
  void enter(State state, std::string cause = {}) {
    status_.cause = std::move(cause);
    if (state != status_.state) {
      status_.state = state;
      status_.since = monotonic_now();
      loop_.post(on_change_);
    }
  }

  WatchStatus status_{State::connecting, monotonic_now()};

 private:
  EventLoop& loop_;
  std::function<void()> on_change_;
};

}  // namespace clrtap::lttng
