#include "sources/lttng/delivery/roll_call.hpp"

#include <algorithm>

namespace clrtap::lttng {
namespace {

using bridge::Trouble;

constexpr Nanos heartbeat_interval = bridge::heartbeat_seconds * second;
/// An app is silent after this long without a heartbeat, which is two missed in a row.
constexpr Nanos longest_quiet = (2 * heartbeat_interval) + second;
/// LTTng-UST may sleep for 5 s before it looks for a session daemon again.
constexpr Nanos time_to_reconnect = 8 * second;
/// A trouble with the session daemon must outlast one scan, since every starting app has one.
constexpr Nanos time_to_settle = 1500 * millisecond;
constexpr std::size_t max_heartbeat_ids = 1'000'000;

std::optional<Trouble> trouble_of(const App& app) {
  return app.bridge ? app.bridge->trouble : std::nullopt;
}

bool involves_session_daemon(Trouble trouble) {
  return trouble == Trouble::no_daemon || trouble == Trouble::daemon_hung ||
         trouble == Trouble::no_buffers;
}

}  // namespace

std::string_view describe_silence(std::optional<Trouble> trouble) {
  if (!trouble) {
    return "it writes them, but none reaches clrtap";
  }
  switch (*trouble) {
    case Trouble::unknown_runtime:
      return "this release of clrtap does not know its version of .NET";
    case Trouble::no_ust:
      return "it cannot load LTTng-UST";
    case Trouble::no_shared_memory:
      return "its /dev/shm is full";
    case Trouble::bad_wait_file:
      return "LTTng's wait file in its /dev/shm is a folder, or cannot be opened";
    case Trouble::no_descriptors:
      return "it is out of file descriptors";
    case Trouble::no_daemon:
      return "it cannot connect to the session daemon";
    case Trouble::daemon_hung:
      return "the session daemon does not answer it";
    case Trouble::no_buffers:
      break;
  }
  return "LTTng has made no buffers for its user";
}

void RollCall::on_heartbeat(const Heartbeat& heartbeat) {
  latest_missed_since_ = std::max(latest_missed_since_, heartbeat.missed_since);
  if (heartbeats_.size() < max_heartbeat_ids) {
    Heartbeat& latest = heartbeats_[heartbeat.id];
    latest = heartbeat.time > latest.time ? heartbeat : latest;
  }
}

void RollCall::on_observing(Nanos now, bool after_gap) {
  observing_since_ = now;
  explained_until_ = after_gap ? now : explained_until_;
}

void RollCall::on_new_session() {
  for (auto& [pid, entry] : entries_) {
    entry.is_dropped = entry.app.is_paused;
  }
}

std::optional<bool> RollCall::silence_of(const Entry& entry, Nanos now,
                                         const ReaderState& reading) const {
  if (!entry.app.bridge) {
    return false;
  }
  if (entry.app.is_paused || !reading.is_observing) {
    return std::nullopt;
  }
  if (const std::optional<Trouble> trouble = entry.app.bridge->trouble) {
    const bool is_certain = !involves_session_daemon(*trouble) ||
                            (elapsed(entry.unchanged_since, now) > time_to_settle &&
                             elapsed(observing_since_, now) > time_to_reconnect);
    return is_certain ? std::optional{true} : std::nullopt;
  }
  const auto heartbeat = heartbeats_.find(entry.app.bridge->heartbeat_id);
  const Nanos heard = heartbeat == heartbeats_.end() ? 0 : heartbeat->second.time;
  if (reading.heard_until == 0 ||
      (heard != 0 && elapsed(heard, reading.heard_until) < longest_quiet)) {
    return false;
  }
  const Nanos expected_from = std::max(
      {entry.unchanged_since, observing_since_, heartbeats_recorded_since_, reading.last_loss});
  return elapsed(expected_from, reading.heard_until) > longest_quiet ? std::optional{true}
                                                                     : std::nullopt;
}

RollCall::Changes RollCall::update(const Scan& scan, const ReaderState& reading) {
  const Nanos now = scan.began;
  Changes changes;
  std::map<std::uint32_t, Entry> running;
  needs_pauses_ = false;
  heartbeats_recorded_since_ = reading.heard_until == 0 ? now : heartbeats_recorded_since_;
  for (const App& app : scan.apps) {
    const auto known = entries_.find(app.process.pid);
    const bool is_known =
        known != entries_.end() && known->second.app.process.started == app.process.started;
    Entry& entry = running[app.process.pid] = is_known ? known->second : Entry{app};
    if (!is_known || entry.app.is_paused != app.is_paused ||
        trouble_of(entry.app) != trouble_of(app)) {
      entry.unchanged_since = now;
    }
    entry.app = app;
    entry.is_dropped = entry.is_dropped && app.is_paused;

    const std::optional<bool> is_silent = silence_of(entry, now, reading);
    // A paused app sends no heartbeat and cannot change its status, and yet it loses nothing. An
    // app that has just resumed needs a moment to be heard.
    const bool was_overdue = entry.overdue_since != never;
    entry.overdue_since = is_silent == true ? std::min(entry.overdue_since, now) : never;
    const bool is_confirmed =
        was_overdue && scan.knows_pauses && scan.is_identified &&
        (trouble_of(app) || elapsed(entry.overdue_since, now) > time_to_settle);
    needs_pauses_ = needs_pauses_ || app.is_paused || is_silent == true;
    if (is_silent && (is_confirmed || !*is_silent) && *is_silent != entry.is_silent) {
      entry.is_silent = *is_silent;
      (entry.is_silent ? changes.fell_silent : changes.recovered).push_back(app);
    }
  }
  entries_ = std::move(running);
  is_partial_ = scan.is_partial;
  pauses_known_at_ = scan.knows_pauses && scan.is_identified ? now : pauses_known_at_;
  std::erase_if(heartbeats_, [&](const auto& heartbeat) {
    return elapsed(heartbeat.second.time, reading.heard_until) > longest_quiet;
  });

  if (reading.is_observing) {
    changes.has_new_loss = changes.recovered.empty() && latest_missed_since_ > explained_until_;
    if (changes.has_new_loss || !changes.recovered.empty()) {
      explained_until_ = now;
    }
    latest_missed_since_ = 0;
  }
  return changes;
}

std::vector<App> RollCall::paused_apps() const {
  std::vector<App> paused;
  for (const auto& [pid, entry] : entries_) {
    if (entry.app.is_paused && entry.app.process.has_lttng && !entry.is_dropped) {
      paused.push_back(entry.app);
    }
  }
  return paused;
}

std::map<std::uint32_t, AppState> RollCall::states(bool is_renewal_waiting) const {
  std::map<std::uint32_t, AppState> states;
  for (const auto& [pid, entry] : entries_) {
    if (entry.is_silent) {
      states[pid] = AppState::silent;
    } else if (entry.app.bridge && heartbeats_.contains(entry.app.bridge->heartbeat_id)) {
      states[pid] = AppState::heard;
    }
  }
  for (const App& app : is_renewal_waiting ? paused_apps() : std::vector<App>{}) {
    states[app.process.pid] = AppState::delays_renewal;
  }
  return states;
}

bool RollCall::is_overdue(std::uint32_t pid) const {
  const auto entry = entries_.find(pid);
  return entry != entries_.end() && entry->second.overdue_since != never;
}

std::size_t RollCall::silent_count() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(entries_, [](const auto& entry) { return entry.second.is_silent; }));
}

bool RollCall::wants_new_session() const {
  return std::ranges::any_of(entries_, [](const auto& entry) {
    const App& app = entry.second.app;
    return entry.second.is_silent && !app.is_paused &&
           trouble_of(app).value_or(Trouble::no_buffers) == Trouble::no_buffers;
  });
}

std::set<std::uint32_t> RollCall::users() const {
  std::set<std::uint32_t> users;
  for (const auto& [pid, entry] : entries_) {
    users.insert(entry.app.process.user);
  }
  if (entries_.empty() || is_partial_) {
    for (const auto& [id, heartbeat] : heartbeats_) {
      users.insert(heartbeat.user);
    }
  }
  return users;
}

}  // namespace clrtap::lttng
