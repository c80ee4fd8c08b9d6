#pragma once

#include <memory>

#include "sources/lttng/live/session_reader.hpp"
#include "sources/lttng/live/session_watch.hpp"
#include "sources/lttng/relay/settings.hpp"

namespace clrtap::lttng {

/// Keeps a Viewer connected to the relay for one session, until the session or this object ends.
class LiveClient final : public SessionWatch {
 public:
  LiveClient(EventLoop& loop, const Settings& settings, SessionReader& session,
             std::function<void()> on_change);
  ~LiveClient() override;

  [[nodiscard]] WatchStatus status() const override;

 private:
  struct Connection;
  std::shared_ptr<Connection> connection_;
};

}  // namespace clrtap::lttng
