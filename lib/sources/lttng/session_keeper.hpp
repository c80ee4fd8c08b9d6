#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "sources/lttng/control/control.hpp"
#include "sources/lttng/live/session_reader.hpp"
#include "sources/lttng/live/session_watch.hpp"

namespace clrtap::lttng {

/// Decides how to keep one live session running and read, whatever happens to it or to LTTng's
/// daemons. It has no I/O and no clock: facts and the time go in, and decisions come out.
///
/// Every repair is the same: start a new session, read the old one up to that moment, and destroy
/// it. Each outage is counted once, as a gap, under the first cause that was noticed.
class SessionKeeper {
 public:
  struct Facts {
    Nanos now = 0;
    WatchStatus watch;
    Nanos command_began = never;  // When the pending command to the session daemon was sent.
  };
  enum class Step : std::uint8_t {
    wait,
    survey,            // Ask the session daemon for its sessions, and call on_survey().
    read_new_session,  // Close the watch, call take_over(), and watch the new session().
  };

  /// The result of a survey, which is the periodic query of the session daemon for its sessions.
  struct Survey {
    std::vector<control::SessionState> sessions;
    bool is_intact = true;  // Nobody has disabled a part of the session.
  };
  /// What to do after a survey.
  struct Decision {
    enum Action : std::uint8_t { wait, destroy_strays, start_first, replace, keep };
    Action action = wait;
    std::vector<std::string> strays;  // Sessions of this clrtap's that are not the one being read.
    bool session_exists = false;
    bool is_recording = false;  // The session still records, so a successor can be seamless.
  };

  /// `settings` must outlive the keeper. The names of its sessions start with `prefix`.
  SessionKeeper(const Settings& settings, std::string prefix, ReadContext context)
      : settings_{settings}, prefix_{std::move(prefix)}, context_{std::move(context)} {}

  /// Called once the session is being read, after the start and after each outage. With
  /// `after_gap`, events from before `now` are known to be missing.
  std::function<void(Nanos now, bool after_gap)> on_reading = [](Nanos, bool) {};

  Step step(const Facts& facts);
  /// How long to wait for the next step(), unless something happens.
  [[nodiscard]] Nanos rest(const Facts& facts) const;
  /// Brings the next survey forward to `time`.
  void survey_by(Nanos time) { next_survey_ = std::min(next_survey_, time); }
  /// Schedules the next survey. Call this after every survey, even a failed one.
  void on_survey_ended(Nanos began, const Facts& facts);
  Decision on_survey(const Survey& survey, const Facts& facts);
  /// Begins an outage, unless the daemon `is_starting` and there has been no session yet.
  void on_daemon_missing(Gap reason, const std::string& problem, bool is_starting, Nanos now);
  /// The new session is `seamless` if it began while the old one was still recording.
  void on_session_started(std::string name, std::uint64_t fingerprint, bool seamless, Nanos now);
  void on_start_failed(const std::string& error, Nanos now);
  /// Switches from the old session to the one that on_session_started() announced.
  void take_over(const Facts& facts);
  /// Counts a gap, unless an outage is under way already, and logs the problem if it is new.
  void begin_outage(Gap reason, const std::string& problem);

  /// Stops counting at `now`, so that the session can be read to its end.
  void begin_closing(Nanos now);
  /// Delivers the events that are still queued, and forgets the session.
  void close(const WatchStatus& watch);

  /// Whether the session is active, and is being read.
  [[nodiscard]] bool is_reading(const Facts& facts) const;
  /// False before the session is first read, and in an outage. A seamless renewal is neither.
  [[nodiscard]] bool is_observing() const { return has_read_ && !in_outage_; }
  /// Why the session is not being read. Empty if it is.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  /// The current session's reader, or null. The session may be one that an earlier run left.
  [[nodiscard]] SessionReader* session() const { return reader_.get(); }
  /// The fingerprint of the Recipe from which the session was made.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  /// The latest session in which a buffer stalled, which has to be destroyed in a special way.
  [[nodiscard]] const std::string& stalled_session() const { return stalled_session_; }
  void persist(Archive& archive);

 private:
  struct Successor {
    std::string name;
    std::uint64_t fingerprint = 0;
    Nanos started = 0;
    bool seamless = false;
    void persist(Archive& archive);
  };

  void check_watch(const WatchStatus& watch);
  /// Whether the session has to be replaced. If so, this also begins an outage.
  bool is_broken(const Facts& facts);

  const Settings& settings_;
  std::string prefix_;
  ReadContext context_;

  std::unique_ptr<SessionReader> reader_;
  std::uint64_t fingerprint_ = 0;
  std::optional<Successor> successor_;
  std::string stalled_session_;

  Nanos next_survey_ = 0;
  Nanos trust_stalls_from_ = 0;
  bool is_confirmed_ = false;  // The latest survey found the session active and intact.
  bool has_read_ = false;
  bool has_started_afresh_ = false;
  bool in_outage_ = false;
  std::string problem_ = "starting";
};

}  // namespace clrtap::lttng
