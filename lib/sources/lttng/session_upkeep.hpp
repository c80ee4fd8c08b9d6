#pragma once

#include "net/http_poller.hpp"
#include "sources/lttng/control/control.hpp"
#include "sources/lttng/delivery/delivery_check.hpp"
#include "sources/lttng/live/session_reader.hpp"
#include "sources/lttng/renewal_policy.hpp"

namespace clrtap::lttng {

/// Keeps a session that works fit for its host. It follows the room and the apps, says what size a
/// new session should have, and says when one is both worthwhile and harmless.
class SessionUpkeep {
 public:
  /// `settings` must outlive this object.
  SessionUpkeep(EventLoop& loop, const Settings& settings, Health& health,
                DeliveryCheck::Hooks hooks);

  /// Starts a scan of the apps if one is due. `on_awaited_scan` is called when one has ended that a
  /// decision was waiting for.
  void scan_apps(std::function<RollCall::Reading()> reading, std::function<void()> on_awaited_scan);
  /// `channel` is the running session's, if the survey has found it.
  void on_survey(Room measured, const std::optional<control::Channel>& channel,
                 SessionReader* session);
  void on_new_session();

  /// Whether the users, and a sender's share of its collector, are known well enough for sizes().
  bool can_size_first_session();
  /// For a session started now.
  [[nodiscard]] Sizes sizes() const { return sizes_for(settings_, room_); }
  [[nodiscard]] bool has_room_for_another_session() const { return fits_now(sizes(), room_); }
  /// Whether to replace the session now. `facts` need only have what the caller knows: its flags.
  bool should_renew(const SessionReader& session, RenewalPolicy::Facts facts);

  [[nodiscard]] bool records_heartbeats() const;
  DeliveryCheck& delivery() { return delivery_; }
  [[nodiscard]] const DeliveryCheck& delivery() const { return delivery_; }
  [[nodiscard]] DeliveryReport report(bool is_reading) const;

 private:
  void check_room(const SessionReader& session);
  [[nodiscard]] std::uint64_t users_with_buffers(const SessionReader& session) const;

  const Settings& settings_;
  DeliveryCheck delivery_;
  RenewalPolicy policy_;
  Nanos started_ = monotonic_now();

  Room room_;
  control::Channel channel_;            // By the latest survey that found the session.
  std::set<std::uint32_t> users_seen_;  // In /proc, since the session began.
  unsigned surveys_without_streams_ = 0;
  std::vector<std::string> size_problems_;
  bool awaits_scan_ = false;
  bool waits_for_paused_apps_ = false;

  std::optional<HttpPoller> share_poller_;
  std::optional<std::uint64_t> ring_share_;
  bool has_asked_for_share_ = false;
};

}  // namespace clrtap::lttng
