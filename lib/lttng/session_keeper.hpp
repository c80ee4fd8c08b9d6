#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "lttng/control.hpp"
#include "lttng/daemons.hpp"
#include "lttng/ring_trimmer.hpp"
#include "lttng/session_reader.hpp"
#include "lttng/session_watch.hpp"
#include "support/worker_thread.hpp"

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
  };

  SessionKeeper(EventLoop& loop, Settings settings, const std::filesystem::path& state_directory,
                clr::EventSink& sink, Health& health, Hooks hooks);

  /// Call persist() first to resume.
  void start(clr::Families families);
  /// Replaces the session, without a gap, if it would now be made differently.
  void reconfigure(const Settings& settings, clr::Families families);

  /// Whether an app started now would be seen in full.
  [[nodiscard]] bool is_ready() const;
  /// Whether there is a session, which may be one that an earlier run left.
  [[nodiscard]] bool has_session() const { return reader_ != nullptr; }
  /// Why it is not ready.
  [[nodiscard]] const std::string& problem() const { return problem_; }

  /// Replaces the session without a gap, because its files in the relay's folder have gone.
  void renew_session() { fingerprint_ = next_survey_ = 0; }
  void restore_state_files() { daemons_.restore_files(); }

  /// Frees what the relay holds from before `needed_since`. See RingTrimmer.
  void trim_ring(Nanos needed_since);

  /// Stops reading. The session is left for the next run, unless this is `for_good` or one of the
  /// daemons is ours and ends now. Takes about three seconds at most. False if the session
  /// was to be destroyed, but the session daemon did not answer.
  bool stop(bool for_good);
  void persist(Archive& archive);

 private:
  struct Survey {
    bool relay_listens = false;
    bool is_intact = true;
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
  void survey();
  void on_survey(const Survey& survey);
  bool have_daemons(const Survey& survey);
  void start_successor(bool seamless);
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
  RingTrimmer trimmer_;

  std::unique_ptr<SessionReader> reader_;
  std::uint64_t fingerprint_ = 0;
  std::unique_ptr<SessionWatch> client_;
  std::optional<Successor> successor_;
  std::string stalled_session_;

  Nanos next_survey_ = 0;
  Nanos trust_stalls_from_ = 0;
  bool session_confirmed_ = false;  // By the last word from the session daemon.
  bool in_outage_ = false;
  bool stopping_ = false;
  std::string problem_ = "starting";
};

}  // namespace clrtap::lttng
