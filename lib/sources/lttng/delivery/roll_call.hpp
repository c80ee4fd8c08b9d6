#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sources/lttng/delivery/app_scanner.hpp"
#include "sources/lttng/delivery/delivery_report.hpp"
#include "sources/lttng/live/heartbeat.hpp"

namespace clrtap::lttng {

/// Why an app is silent, in words that follow "its events cannot arrive: ". `trouble` is what the
/// app's bridge reports, and is empty if the bridge knows of none and yet no heartbeat comes.
std::string_view describe_silence(std::optional<bridge::Trouble> trouble);

/// Compares the apps that run with the heartbeats that arrive, to find the silent ones: those that
/// are set up and running, but whose events cannot arrive. It has no I/O and no clock.
class RollCall {
 public:
  /// What the session's reader knows.
  struct ReaderState {
    bool is_observing = false;  // False in an outage, which explains every silence.
    /// Every heartbeat before this has been read. Zero if no heartbeats are expected.
    Nanos heard_until = 0;
    Nanos last_loss = 0;  // A heartbeat before this may have been among lost events.
  };
  struct Changes {
    std::vector<App> fell_silent;
    std::vector<App> recovered;
    /// An app says that it has lost events, at a time that no outage or silence covers.
    bool has_new_loss = false;
  };

  void on_heartbeat(const Heartbeat& heartbeat);
  /// The session is being read again, after a start or an outage. With `after_gap`, it is known
  /// already that earlier events are missing.
  void on_observing(Nanos now, bool after_gap);
  void on_new_session();
  Changes update(const Scan& scan, const ReaderState& reading);

  /// The state of each app for which one is known, by pid.
  [[nodiscard]] std::map<std::uint32_t, AppState> states(bool is_renewal_waiting) const;
  /// Whether the next scan has to find out which apps are paused.
  [[nodiscard]] bool needs_pauses() const { return needs_pauses_; }
  /// Whether the app seems silent, even if a later scan has yet to confirm that.
  [[nodiscard]] bool is_overdue(std::uint32_t pid) const;
  /// The start of the latest scan that found out which apps are paused.
  [[nodiscard]] Nanos pauses_known_at() const { return pauses_known_at_; }
  /// The paused apps for which the session daemon would wait if a session began or ended.
  [[nodiscard]] std::vector<App> paused_apps() const;
  [[nodiscard]] std::size_t silent_count() const;
  /// Whether some app is silent for a reason that a new session may cure.
  [[nodiscard]] bool wants_new_session() const;
  /// The users that run an app, by /proc or, where that hides them, by their heartbeats.
  [[nodiscard]] std::set<std::uint32_t> users() const;

 private:
  struct Entry {
    App app;
    bool is_silent = false;
    /// The app was already paused when the session began, so the session daemon has dropped it.
    bool is_dropped = false;
    Nanos unchanged_since = 0;    // When its trouble or its being paused last changed.
    Nanos overdue_since = never;  // Since when the app has seemed silent.
  };

  /// Whether the app is silent, or nothing if it is too early to tell.
  [[nodiscard]] std::optional<bool> silence_of(const Entry& entry, Nanos now,
                                               const ReaderState& reading) const;

  std::map<std::uint32_t, Entry> entries_;         // By pid.
  std::map<std::uint32_t, Heartbeat> heartbeats_;  // The latest, by id.
  Nanos observing_since_ = 0;
  Nanos heartbeats_recorded_since_ = 0;
  Nanos explained_until_ = 0;  // The end of the latest outage or silence.
  Nanos latest_missed_since_ = 0;
  Nanos pauses_known_at_ = 0;
  bool is_partial_ = false;
  bool needs_pauses_ = true;
};

}  // namespace clrtap::lttng
