#pragma once

#include "net/http_poller.hpp"
#include "sources/lttng/live/session_watch.hpp"
#include "sources/lttng/relay/settings.hpp"

namespace clrtap::lttng {

/// A verdict is a central collector's answer to `GET /sessions/NAME`, and is the whole body.
namespace verdict {
constexpr std::string_view path = "/sessions/";
constexpr std::string_view reading = "reading";
/// The session is being read, but should be renewed: many users have come, or one has no buffers.
constexpr std::string_view crowded = "crowded";
constexpr std::string_view stalled = "stalled";
constexpr std::string_view waiting = "waiting";  // The central collector cannot tell yet.
constexpr std::string_view superseded = "superseded";
constexpr std::string_view unknown = "unknown";
}  // namespace verdict

/// A central collector answers a GET of this with how many bytes of ring each sender may use.
constexpr std::string_view ring_share_path = "/ring-share";

/// Watches the session of a sender, by asking the central collector once a second. LTTng tells a
/// sender neither that the relay has restarted nor that a buffer has stalled.
class CentralWatch final : public SessionWatch {
 public:
  CentralWatch(EventLoop& loop, const Settings& settings, const std::string& session,
               std::function<void()> on_change);

 private:
  void on_verdict(std::string_view word);

  Nanos last_answer_ = monotonic_now();
  Nanos last_known_ = monotonic_now();
  Nanos trust_stalls_from_ = 0;
  HttpPoller poller_;
};

}  // namespace clrtap::lttng
