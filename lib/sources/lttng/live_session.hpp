#pragma once

#include "base/worker_thread.hpp"
#include "sources/lttng/control/daemons.hpp"
#include "sources/lttng/session_keeper.hpp"
#include "sources/lttng/session_upkeep.hpp"

namespace clrtap::lttng {

/// This host's live session. It carries out what the SessionKeeper and the SessionUpkeep decide:
/// it commands the session daemon from a worker thread, starts LTTng's daemons where there are
/// none, and connects to the relay.
class LiveSession {
 public:
  struct Hooks {
    /// The session being read has changed, and the old one is about to be destroyed.
    std::function<void()> on_new_session;
    /// An outage is over, and nothing is known of the time before `since`.
    std::function<void(Nanos since)> on_observing;
    /// The metric families that the session feeds. They lag the config while a renewal waits.
    std::function<void(clr::Families)> on_families;
    DeliveryCheck::Hooks delivery;
  };

  LiveSession(EventLoop& loop, Settings settings, const std::filesystem::path& state_directory,
              clr::EventSink& sink, Health& health, Hooks hooks);

  /// To resume an earlier run's session, restore the checkpoint through persist() first.
  void start(clr::Families families);
  /// Replaces the session, without a gap, if it would now be made differently.
  void reconfigure(const Settings& settings, clr::Families families);

  [[nodiscard]] bool is_reading() const { return keeper_.is_reading(facts()); }
  /// Whether an app started now would be seen in full.
  [[nodiscard]] bool is_ready() const { return is_reading() && problem().empty(); }
  /// Why is_ready() is false.
  [[nodiscard]] std::string problem() const {
    return keeper_.problem().empty() ? upkeep_.delivery().problem() : keeper_.problem();
  }
  [[nodiscard]] const SessionReader* session() const { return keeper_.session(); }
  [[nodiscard]] const RollCall& roll() const { return upkeep_.delivery().roll(); }
  [[nodiscard]] DeliveryReport report() const { return upkeep_.report(is_reading()); }

  /// Replaces the session without a gap, because its files in the relay's folder have gone.
  void renew_session() {
    files_removed_ = true;
    keeper_.survey_by(0);
  }
  void restore_state_files() { daemons_.restore_files(); }

  /// Stops reading. The session is left for the next run, unless this is `for_good` or one of the
  /// daemons is ours and ends now. Takes about three seconds at most. False if the session
  /// was to be destroyed, but the session daemon did not answer.
  bool stop(bool for_good);
  void persist(Archive& archive) { keeper_.persist(archive); }

 private:
  struct Survey {
    bool relay_listens = false;
    std::optional<std::vector<control::SessionState>> sessions;
    bool is_intact = true;
    std::optional<control::Channel> channel;
    Room room;
  };

  [[nodiscard]] SessionKeeper::Facts facts() const;
  void step();
  void scan_apps();
  void check_for_hangs(const SessionKeeper::Facts& now);
  void survey();
  bool has_daemon(Daemons::Which which, bool is_reachable);
  void act_on(const Survey& survey);
  void start_session(bool seamless);
  void destroy(std::vector<std::string> names);
  void begin_watching();
  void remove_old_folders();

  EventLoop& loop_;
  Settings settings_;
  Recipe recipe_;
  std::string prefix_;
  std::string local_prefix_;
  Hooks hooks_;
  Daemons daemons_;
  WorkerThread control_;
  SessionUpkeep upkeep_;
  SessionKeeper keeper_;
  std::unique_ptr<SessionWatch> watch_;
  bool files_removed_ = false;
  bool stopping_ = false;
};

}  // namespace clrtap::lttng
