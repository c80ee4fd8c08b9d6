#pragma once

#include "net/http_poller.hpp"
#include "sources/lttng/control/control.hpp"
#include "sources/lttng/delivery/delivery_check.hpp"
#include "sources/lttng/live/session_reader.hpp"
#include "sources/lttng/renewal_policy.hpp"

namespace clrtap::lttng {

/// Adapts a working session to its host; SessionKeeper repairs a broken one. This class tracks the
/// free space and the running apps, chooses the sizes of a new session, and says when a renewal is
/// both worthwhile and harmless to the apps.
class SessionUpkeep {
 public:
  /// `settings` must outlive this object.
  SessionUpkeep(EventLoop& loop, const Settings& settings, Health& health,
                DeliveryCheck::Hooks hooks);

  /// Starts a scan of the apps if one is due. `on_awaited_scan` is called after a scan for which a
  /// decision was waiting.
  void scan_apps(std::function<RollCall::ReaderState()> reading,
                 std::function<void()> on_awaited_scan);
  /// `channel` is the running session's, if the survey has found it.
  void on_survey(Room measured, const std::optional<control::Channel>& channel,
                 SessionReader* session);
  void on_new_session();

  /// Whether sizes() has its inputs: the users and, on a sender, its share of the central relay.
  bool can_size_first_session();
  /// The sizes that a session started now would get.
  [[nodiscard]] Sizes sizes() const { return sizes_for(settings_, room_); }
  [[nodiscard]] bool has_room_for_another_session() const { return fits_now(sizes(), room_); }
  /// Whether to replace the session now. The caller sets `files_removed`, `config_changed` and
  /// `central_asks` in `facts`, and this fills in the rest.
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
  control::Channel channel_;              // From the latest survey that found the session.
  std::set<std::uint32_t> users_seen_;    // In /proc, since the session began.
  unsigned surveys_without_streams_ = 0;  // In a row, in which some user had no streams.
  std::vector<std::string> size_problems_;
  bool awaits_scan_ = false;
  bool waits_for_paused_apps_ = false;

  std::optional<HttpPoller> share_poller_;
  std::optional<std::uint64_t> ring_share_;
  bool has_asked_for_share_ = false;
};

}  // namespace clrtap::lttng
