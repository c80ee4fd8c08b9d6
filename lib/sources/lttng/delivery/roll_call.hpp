#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sources/lttng/delivery/app_scanner.hpp"
#include "sources/lttng/delivery/delivery_report.hpp"
#include "sources/lttng/live/heartbeat.hpp"

namespace clrtap::lttng {

/// Why an app's events cannot arrive: its bridge's trouble, or nothing if the bridge knows of none
/// and yet no heartbeat comes. In words that follow "its events cannot arrive: ".
std::string_view describe_silence(std::optional<bridge::Trouble> trouble);

/// Compares the apps that run with the heartbeats that arrive, to find the silent ones: those that
/// are set up and running, but whose events cannot arrive. It has no I/O and no clock.
class RollCall {
 public:
  /// What the session's reader knows.
  struct Reading {
    bool is_observing = false;  // False in an outage, which explains every silence.
    /// Every heartbeat before this has been read. Zero where none are to be expected.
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
  Changes update(const Scan& scan, const Reading& reading);

  /// By pid, for the apps of which something is known.
  [[nodiscard]] std::map<std::uint32_t, AppState> states(bool is_renewal_waiting) const;
  /// Whether the next scan has to find out which apps are paused.
  [[nodiscard]] bool needs_pauses() const { return needs_pauses_; }
  /// Whether the app is silent, or about to be taken for that.
  [[nodiscard]] bool is_overdue(std::uint32_t pid) const;
  /// When the latest scan that found that out began.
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
    /// It was already paused when the session began, so the session daemon has dropped it.
    bool is_dropped = false;
    Nanos unchanged_since = 0;    // Its trouble, and whether it is paused.
    Nanos overdue_since = never;  // Its heartbeat.
  };

  /// Whether the app is silent, or nothing if it is too early to tell.
  [[nodiscard]] std::optional<bool> judge(const Entry& entry, Nanos now,
                                          const Reading& reading) const;

  std::map<std::uint32_t, Entry> entries_;         // By pid.
  std::map<std::uint32_t, Heartbeat> heartbeats_;  // The latest, by id.
  Nanos observing_since_ = 0;
  Nanos heartbeats_recorded_since_ = 0;
  Nanos explained_until_ = 0;  // The end of the latest outage or silence.
  Nanos latest_missed_since_ = 0;
  Nanos pauses_known_at_ = 0;
  bool needs_pauses_ = true;
};

}  // namespace clrtap::lttng
