#pragma once

#include <functional>
#include <memory>
#include <string>

#include "lttng/session_reader.hpp"
#include "lttng/settings.hpp"
#include "support/event_loop.hpp"

namespace clrtap::lttng {

/// Keeps a Viewer connected to the relay for one session, until that ends or this object does.
class LiveClient {
 public:
  enum class State : std::uint8_t { connecting, reading, stalled, unreachable, bad_data, ended };

  /// `on_change` is posted to the loop whenever the state has changed.
  LiveClient(EventLoop& loop, const Settings& settings, SessionReader& session,
             std::function<void()> on_change);
  ~LiveClient();

  [[nodiscard]] State state() const;
  [[nodiscard]] bool is_attached() const {
    return state() == State::reading || state() == State::stalled;
  }
  /// How long the state has been what it is.
  [[nodiscard]] Nanos time_in_state() const;
  /// Why the last connection ended.
  [[nodiscard]] const std::string& cause() const;

 private:
  struct Connection;
  std::shared_ptr<Connection> connection_;
};

}  // namespace clrtap::lttng
