#pragma once

#include <memory>

#include "lttng/session_watch.hpp"
#include "lttng/settings.hpp"

namespace clrtap::lttng {

/// A central collector's answers to `GET /sessions/NAME`: the whole body is one of these.
namespace verdict {
constexpr std::string_view path = "/sessions/";
constexpr std::string_view reading = "reading";
constexpr std::string_view crowded = "crowded";  // Being read, and has gathered users.
constexpr std::string_view stalled = "stalled";
constexpr std::string_view waiting = "waiting";  // The collector cannot tell just now.
constexpr std::string_view superseded = "superseded";
constexpr std::string_view unknown = "unknown";
}  // namespace verdict

/// For a host that only sends. LTTng tells such a host neither that the relay has restarted nor
/// that a buffer has stalled, so it asks the collector, once a second.
class CollectorWatch final : public SessionWatch {
 public:
  CollectorWatch(EventLoop& loop, const Settings& settings, const std::string& session,
                 std::function<void()> on_change);
  ~CollectorWatch() override;

  [[nodiscard]] bool is_drained() const override { return superseded_; }
  [[nodiscard]] bool has_gathered_users() const override { return crowded_; }

 private:
  struct Poller;
  void on_verdict(std::string_view word);
  void on_silence(const std::string& cause);

  std::shared_ptr<Poller> poller_;
  bool superseded_ = false;
  bool crowded_ = false;
  Nanos last_answer_ = monotonic_now();
  Nanos last_known_ = monotonic_now();
  Nanos trust_stalls_from_ = 0;
};

}  // namespace clrtap::lttng
