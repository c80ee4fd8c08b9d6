#include "sources/lttng/live_session.hpp"

#include <random>

#include "base/log.hpp"
#include "sources/lttng/live/central_watch.hpp"
#include "sources/lttng/live/live_client.hpp"
#include "sources/lttng/relay/relay_folders.hpp"

namespace clrtap::lttng {
namespace {

using State = WatchStatus::State;
using Decision = SessionKeeper::Decision;
using Which = Daemons::Which;

/// The session daemon waits 5 s for each paused app as a session starts, and again as one ends.
constexpr Nanos wait_per_paused_app = 10 * second;

}  // namespace

LiveSession::LiveSession(EventLoop& loop, Settings settings,
                         const std::filesystem::path& state_directory, clr::EventSink& sink,
                         Health& health, Hooks hooks)
    : loop_{loop},
      settings_{std::move(settings)},
      prefix_{session_prefix(state_directory)},
      local_prefix_{local_session_prefix(state_directory)},
      hooks_{std::move(hooks)},
      daemons_{settings_, state_directory},
      control_{loop},
      upkeep_{loop, settings_, health, hooks_.delivery},
      keeper_{settings_,
              prefix_,
              {.sink = sink, .health = health, .on_heartbeat = [this](const Heartbeat& one) {
                 upkeep_.delivery().roll().on_heartbeat(one);
               }}} {
  keeper_.on_reading = [this](Nanos now, bool after_gap) {
    upkeep_.delivery().roll().on_observing(now, after_gap);
    if (after_gap) {
      hooks_.on_observing(now);
    }
  };
}

void LiveSession::start(clr::Families families) {
  reconfigure(settings_, families);
  if (session() != nullptr) {
    begin_watching();
  }
  loop_.repeat([this] {
    step();
    return stopping_ ? never : keeper_.rest(facts());
  });
}

void LiveSession::reconfigure(const Settings& settings, clr::Families families) {
  const bool reconnect = watch_ && settings != settings_;
  settings_ = settings;
  recipe_ = make_recipe(settings_, families);
  keeper_.survey_by(0);
  if (reconnect) {
    begin_watching();
  }
}

SessionKeeper::Facts LiveSession::facts() const {
  return {monotonic_now(), watch_ ? watch_->status() : WatchStatus{}, control_.busy_since()};
}

void LiveSession::step() {
  if (stopping_) {
    return;
  }
  const SessionKeeper::Facts now = facts();
  const SessionKeeper::Step next = keeper_.step(now);
  check_for_hangs(now);
  scan_apps();
  if (next == SessionKeeper::Step::survey) {
    survey();
  } else if (next == SessionKeeper::Step::read_new_session) {
    watch_.reset();
    keeper_.take_over(now);
    upkeep_.on_new_session();
    files_removed_ = false;
    begin_watching();
    hooks_.on_new_session();
  }
}

void LiveSession::scan_apps() {
  const auto reading = [this] {
    SessionReader* reader = keeper_.session();
    const bool hears = reader != nullptr && !settings_.is_sender() && upkeep_.records_heartbeats();
    // A new session's progress starts at zero, which would say that no heartbeats are expected.
    const Nanos heard_until = hears ? std::max<Nanos>(reader->counted_until(), 1) : 0;
    return RollCall::ReaderState{.is_observing = keeper_.is_observing(),
                                 .heard_until = heard_until,
                                 .last_loss = hears ? reader->context().last_loss : 0};
  };
  upkeep_.scan_apps(reading, [this] {
    keeper_.survey_by(0);
    step();
  });
}

void LiveSession::check_for_hangs(const SessionKeeper::Facts& now) {
  if (now.watch.state == State::unreachable) {
    daemons_.on_unresponsive(Which::relay, elapsed(now.watch.since, now.now));
  }
  const Nanos silence = elapsed(now.command_began, now.now);
  if (silence < settings_.daemon_timeout) {
    return;
  }
  const std::vector<App> paused = roll().paused_apps();
  // Creating a session also waits for the relay, so the relay may be what hangs.
  keeper_.begin_outage(
      Gap::session_daemon_lost,
      "the session daemon does not answer" +
          (paused.empty() ? "" : "; it may be waiting for the paused " + list_of(paused)));
  if (upkeep_.delivery().knows_pauses(now.command_began)) {
    daemons_.on_unresponsive(Which::session_daemon,
                             saturating_sub(silence, paused.size() * wait_per_paused_app));
  }
}

void LiveSession::survey() {
  const auto result = std::make_shared<Survey>();
  control_.run(
      [result, attached = facts().watch.is_attached(), settings = settings_,
       name = session() != nullptr ? session()->name() : prefix_, users = roll().users().size()] {
        result->relay_listens = attached || control::is_listening(settings.relay_contact());
        result->sessions = control::list_sessions();
        if (attached && result->sessions) {
          result->channel = control::intact_channel(name);
          result->is_intact = result->channel.has_value();
        }
        result->room = measure_room(settings, users, name);
      },
      [this, result, began = monotonic_now()](const std::string& error) {
        keeper_.on_survey_ended(began, facts());
        if (!error.empty()) {
          keeper_.on_daemon_missing(Gap::session_daemon_lost, error, false, monotonic_now());
        } else if (!stopping_) {
          act_on(*result);
        }
        step();
      });
}

bool LiveSession::has_daemon(Which which, bool is_reachable) {
  if (is_reachable) {
    daemons_.on_reachable(which);
  } else if (which == Which::relay) {
    keeper_.on_daemon_missing(Gap::relay_lost,
                              "no relay listens at " + settings_.relay_contact().text(),
                              daemons_.on_missing(which), monotonic_now());
  } else {
    keeper_.on_daemon_missing(Gap::session_daemon_lost,
                              "no session daemon is running that this user may control",
                              daemons_.on_missing(which), monotonic_now());
  }
  return is_reachable;
}

void LiveSession::act_on(const Survey& survey) {
  const bool has_session_daemon = has_daemon(Which::session_daemon, survey.sessions.has_value());
  if (!has_daemon(Which::relay, survey.relay_listens) || !has_session_daemon) {
    return;
  }
  const SessionKeeper::Facts now = facts();
  Decision decision = keeper_.on_survey({*survey.sessions, survey.is_intact}, now);
  upkeep_.on_survey(survey.room, survey.channel, keeper_.session());
  if (survey.channel) {
    hooks_.on_families(families_fed_by(survey.channel->tracepoints));
  }
  remove_old_folders();

  if (decision.action == Decision::destroy_strays) {
    destroy(std::move(decision.strays));
  } else if (decision.action == Decision::replace && decision.session_exists &&
             !upkeep_.has_room_for_another_session()) {
    // /dev/shm cannot hold both sessions, so the old one goes first. The next survey finds it gone,
    // and starts the new one.
    remove_session_folders(settings_.relay_directory, session()->name(), {});
    destroy({session()->name()});
  } else if (decision.action == Decision::replace ||
             (decision.action == Decision::start_first && upkeep_.can_size_first_session()) ||
             (decision.action == Decision::keep && survey.channel &&
              upkeep_.should_renew(*session(),
                                   {.files_removed = files_removed_,
                                    .config_changed = keeper_.fingerprint() != recipe_.fingerprint,
                                    .central_asks = now.watch.advises_renewal}))) {
    start_session(decision.is_recording);
  }
}

void LiveSession::start_session(bool seamless) {
  const std::string name = fmt::format("{}{:08x}", settings_.is_sender() ? prefix_ : local_prefix_,
                                       std::random_device{}());
  control_.run([name, recipe = recipe_,
                sizes = upkeep_.sizes()] { control::start_session(name, recipe, sizes); },
               [this, name, seamless, fingerprint = recipe_.fingerprint](const std::string& error) {
                 if (error.empty()) {
                   keeper_.on_session_started(name, fingerprint, seamless, monotonic_now());
                   step();
                 } else {
                   keeper_.on_start_failed(error, monotonic_now());
                 }
               });
}

void LiveSession::destroy(std::vector<std::string> names) {
  control_.run(
      [names = std::move(names), stalled = keeper_.stalled_session()] {
        for (const std::string& name : names) {
          control::destroy_session(name, name == stalled);
        }
      },
      [this](const std::string& error) {
        if (error.empty()) {
          keeper_.survey_by(monotonic_now() + (100 * millisecond));
        } else {
          log::warning("{}", error);
        }
      });
}

void LiveSession::begin_watching() {
  const auto on_change = [this] {
    if (facts().watch.state != State::reading) {
      keeper_.survey_by(monotonic_now() + (keeper_.is_observing() ? 0 : second));
    }
    step();
  };
  if (settings_.is_sender()) {
    watch_ = std::make_unique<CentralWatch>(loop_, settings_, session()->name(), on_change);
  } else {
    watch_ = std::make_unique<LiveClient>(loop_, settings_, *keeper_.session(), on_change);
  }
}

void LiveSession::remove_old_folders() {
  std::vector<std::string> keep;
  if (facts().watch.state != State::ended) {
    keep.push_back(session()->name());
  }
  remove_session_folders(settings_.relay_directory, local_prefix_, keep);
}

bool LiveSession::stop(bool for_good) {
  stopping_ = true;
  if (!for_good && !daemons_.owns_any()) {
    watch_.reset();
    return true;
  }
  keeper_.begin_closing(monotonic_now());
  loop_.run_until([this] { return !facts().watch.is_attached() || facts().watch.is_drained; },
                  second);
  const WatchStatus last = facts().watch;
  watch_.reset();
  keeper_.close(last);

  const auto is_idle = [this] { return !control_.busy(); };
  loop_.run_until(is_idle, 300 * millisecond);
  if (is_idle()) {
    remove_old_folders();
    control_.run(
        [prefix = prefix_, stalled = keeper_.stalled_session()] {
          control::destroy_sessions_starting_with(prefix, stalled);
        },
        [](const std::string& /*error*/) {});
    loop_.run_until(is_idle, 700 * millisecond);
  }
  daemons_.stop(1200 * millisecond);
  remove_old_folders();
  return is_idle();
}

}  // namespace clrtap::lttng
