#pragma once

#include "net/http_poller.hpp"
#include "sources/lttng/live/session_watch.hpp"
#include "sources/lttng/relay/settings.hpp"

namespace clrtap::lttng {

/// A central collector's answers to `GET /sessions/NAME`: the whole body is one of these.
namespace verdict {
constexpr std::string_view path = "/sessions/";
constexpr std::string_view reading = "reading";
/// Being read, but it has gathered users, or has one without buffers.
constexpr std::string_view crowded = "crowded";
constexpr std::string_view stalled = "stalled";
constexpr std::string_view waiting = "waiting";  // The collector cannot tell just now.
constexpr std::string_view superseded = "superseded";
constexpr std::string_view unknown = "unknown";
}  // namespace verdict

/// A collector answers a GET of this with the bytes of its relay's folder that each sender may use.
constexpr std::string_view ring_share_path = "/ring-share";

/// For a host that only sends. LTTng tells such a host neither that the relay has restarted nor
/// that a buffer has stalled, so it asks the collector, once a second.
class CollectorWatch final : public SessionWatch {
 public:
  CollectorWatch(EventLoop& loop, const Settings& settings, const std::string& session,
                 std::function<void()> on_change);

 private:
  void on_verdict(std::string_view word);

  Nanos last_answer_ = monotonic_now();
  Nanos last_known_ = monotonic_now();
  Nanos trust_stalls_from_ = 0;
  HttpPoller poller_;
};

}  // namespace clrtap::lttng
