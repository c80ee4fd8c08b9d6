#pragma once

#include <functional>
#include <string>

#include "base/event_loop.hpp"

namespace clrtap::lttng {

/// The state of one session at the relay.
struct WatchStatus {
  enum class State : std::uint8_t {
    connecting,
    reading,
    stalled,      // Some stream gives neither data nor a sign of life.
    unreachable,  // The relay, or a sender's central collector, does not answer.
    bad_data,
    ended,       // The relay does not have the session.
    superseded,  // The central collector reads a later session of this host.
  };

  State state = State::ended;
  Nanos since = 0;
  std::string cause;  // Why the watch is not attached.
  /// Another session has taken over, and this one has been read up to the end of the overlap.
  bool is_drained = false;
  bool is_caught_up = false;     // The latest round has read all that the relay had.
  bool advises_renewal = false;  // The central collector's verdict is `crowded`.

  [[nodiscard]] bool is_attached() const {
    return state == State::reading || state == State::stalled;
  }
};

/// Keeps a WatchStatus current: by reading the session, or by asking the central collector.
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
