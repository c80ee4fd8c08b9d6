#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/worker_thread.hpp"
#include "net/http_poller.hpp"
#include "sources/lttng/control/control.hpp"
#include "sources/lttng/control/daemons.hpp"
#include "sources/lttng/delivery/delivery_check.hpp"
#include "sources/lttng/live/session_reader.hpp"
#include "sources/lttng/live/session_watch.hpp"
#include "sources/lttng/renewal_policy.hpp"

namespace clrtap::lttng {

/// Keeps one live session running and read, whatever happens to it or to LTTng's daemons.
///
/// Every cure is the same: start a new session, read the old one up to that moment, and destroy it.
/// Each outage is counted once, as a gap, under the first cause that was noticed.
class SessionKeeper {
 public:
  struct Hooks {
    /// The session being read has changed, and the old one is about to be destroyed.
    std::function<void()> on_new_session;
    /// An outage is over, and nothing is known of the time before `since`.
    std::function<void(Nanos since)> on_observing;
    /// The families that the session feeds, which lag behind the config while a renewal waits.
    std::function<void(clr::Families)> on_families;
    DeliveryCheck::Hooks delivery;
  };

  SessionKeeper(EventLoop& loop, Settings settings, const std::filesystem::path& state_directory,
                clr::EventSink& sink, Health& health, Hooks hooks);

  /// Call persist() first to resume.
  void start(clr::Families families);
  /// Replaces the session, without a gap, if it would now be made differently.
  void reconfigure(const Settings& settings, clr::Families families);

  /// Whether the session is active, and is being read.
  [[nodiscard]] bool is_reading() const;
  /// Whether an app started now would be seen in full.
  [[nodiscard]] bool is_ready() const { return is_reading() && delivery_.problem().empty(); }
  /// Why it is not ready.
  [[nodiscard]] std::string problem() const {
    return problem_.empty() ? delivery_.problem() : problem_;
  }
  /// Null if there is no session. There may be one that an earlier run left.
  [[nodiscard]] const SessionReader* session() const { return reader_.get(); }
  [[nodiscard]] const RollCall& roll() const { return delivery_.roll(); }
  [[nodiscard]] DeliveryReport report() const;

  /// Replaces the session without a gap, because its files in the relay's folder have gone.
  void renew_session() {
    files_removed_ = true;
    next_survey_ = 0;
  }
  void restore_state_files() { daemons_.restore_files(); }

  /// Stops reading. The session is left for the next run, unless this is `for_good` or one of the
  /// daemons is ours and ends now. Takes about three seconds at most. False if the session
  /// was to be destroyed, but the session daemon did not answer.
  bool stop(bool for_good);
  void persist(Archive& archive);

 private:
  struct Survey {
    bool relay_listens = false;
    bool is_intact = true;
    std::optional<control::Channel> channel;
    Room room;
    std::optional<std::vector<control::SessionState>> sessions;
  };
  struct Successor {
    std::string name;
    std::uint64_t fingerprint = 0;
    Nanos started = 0;
    bool seamless = false;  // The old session was recording up to `started`.
    void persist(Archive& archive);
  };

  void step();
  void watch_client();
  void watch_apps();
  void on_session_daemon_silent();
  void survey();
  void on_survey(const Survey& survey);
  bool have_daemons(const Survey& survey);
  [[nodiscard]] Room room_for_a_session(Room measured) const;
  [[nodiscard]] std::uint64_t users_with_buffers() const;
  void check_buffers(const Room& room);
  void renew_if_worthwhile(const Room& room);
  void replace_broken_session(const Room& room, bool exists, bool seamless);
  void start_successor(const Room& room, bool seamless);
  void take_over();
  void destroy(std::vector<std::string> names);
  void begin_reading();
  void go_blind(Gap reason, const std::string& problem);
  void remove_old_folders();
  std::unique_ptr<SessionReader> new_reader(const std::string& name, Nanos started);

  EventLoop& loop_;
  Settings settings_;
  Recipe recipe_;
  std::string prefix_;
  std::string local_prefix_;
  clr::EventSink& sink_;
  Health& health_;
  Hooks hooks_;
  Daemons daemons_;
  WorkerThread control_;
  DeliveryCheck delivery_;
  RenewalPolicy policy_;

  std::unique_ptr<SessionReader> reader_;
  std::uint64_t fingerprint_ = 0;
  std::unique_ptr<SessionWatch> client_;
  std::optional<Successor> successor_;
  std::string stalled_session_;
  std::optional<control::Channel> channel_;  // By the latest survey that found the session.
  std::set<std::uint32_t> users_seen_;       // In /proc, since the session began.
  std::optional<HttpPoller> share_poller_;
  std::optional<std::uint64_t> ring_share_;
  bool has_asked_for_share_ = false;
  std::vector<std::string> size_problems_;

  Nanos started_ = monotonic_now();
  Nanos next_survey_ = 0;
  Nanos trust_stalls_from_ = 0;
  bool session_confirmed_ = false;        // By the last word from the session daemon.
  unsigned surveys_without_streams_ = 0;  // In a row.
  bool waits_for_paused_apps_ = false;
  bool files_removed_ = false;
  bool awaits_scan_ = false;  // The latest survey could decide nothing without one.
  bool has_adopted_session_ = false;
  bool has_observed_ = false;
  bool in_outage_ = false;
  bool stopping_ = false;
  std::string problem_ = "starting";
};

}  // namespace clrtap::lttng
