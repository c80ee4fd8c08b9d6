#include "lttng/session_keeper.hpp"

#include <unistd.h>

#include <random>

#include "lttng/collector_watch.hpp"
#include "lttng/live_client.hpp"
#include "lttng/relay_folders.hpp"
#include "support/archive.hpp"
#include "support/log.hpp"

namespace clrtap::lttng {
namespace {

using State = SessionWatch::State;
using Which = Daemons::Which;

constexpr Nanos survey_interval = 2 * second;
constexpr Nanos retry_interval = second;
constexpr Nanos starting_interval = 25 * millisecond;
/// A session that keeps giving bad data for this long is replaced.
constexpr Nanos bad_data_patience = 3 * second;

}  // namespace

SessionKeeper::SessionKeeper(EventLoop& loop, Settings settings,
                             const std::filesystem::path& state_directory, clr::EventSink& sink,
                             Health& health, Hooks hooks)
    : loop_{loop},
      settings_{std::move(settings)},
      prefix_{session_prefix(state_directory)},
      local_prefix_{local_session_prefix(state_directory)},
      sink_{sink},
      health_{health},
      hooks_{std::move(hooks)},
      daemons_{settings_, state_directory},
      control_{loop} {}

void SessionKeeper::start(clr::Families families) {
  reconfigure(settings_, families);
  if (reader_) {
    begin_reading();
  }
  loop_.repeat([this] {
    step();
    if (successor_ || (!is_ready() && !in_outage_)) {
      return starting_interval;
    }
    return stopping_ ? never : retry_interval / (in_outage_ ? 4 : 1);
  });
}

void SessionKeeper::reconfigure(const Settings& settings, clr::Families families) {
  const bool reconnect = client_ && settings != settings_;
  settings_ = settings;
  recipe_ =
      make_recipe(settings_, families, static_cast<unsigned>(::sysconf(_SC_NPROCESSORS_CONF)));
  next_survey_ = 0;
  if (reconnect) {
    begin_reading();
  }
}

bool SessionKeeper::is_ready() const {
  return session_confirmed_ && client_ && client_->state() == State::reading &&
         control_.busy_for() < settings_.daemon_timeout;
}

void SessionKeeper::step() {
  if (stopping_) {
    return;
  }
  watch_client();
  if (control_.busy_for() >= settings_.daemon_timeout) {
    // Creating a session also waits for the relay, so that may be the one that hangs.
    go_blind(Gap::session_daemon_lost, "the session daemon does not answer");
    daemons_.on_silent(Which::session_daemon, control_.busy_for());
  }
  if (is_ready() && !problem_.empty() && !(in_outage_ && successor_)) {
    log::info("reading session {}", reader_->name());
    problem_.clear();
    if (std::exchange(in_outage_, false)) {
      hooks_.on_observing(monotonic_now());
    }
  }
  if (control_.busy()) {
    return;
  }
  if (successor_) {
    const bool draining =
        client_ && (client_->is_attached() || client_->state() == State::connecting);
    const bool overdue = elapsed(successor_->started, monotonic_now()) >
                         std::max(4 * settings_.stall_timeout, 15 * second);
    if (!draining || client_->is_drained() || overdue) {
      take_over();
    }
  } else if (monotonic_now() >= next_survey_) {
    survey();
  }
}

void SessionKeeper::watch_client() {
  if (!client_ || client_->is_attached() || client_->state() == State::connecting) {
    return;
  }
  if (client_->state() == State::bad_data) {
    go_blind(Gap::bad_data, client_->cause());
  } else if (client_->state() == State::unreachable) {
    go_blind(Gap::relay_lost, client_->cause());
    daemons_.on_silent(Which::relay, client_->time_in_state());
  } else if (client_->state() == State::superseded && !successor_) {
    go_blind(Gap::session_lost, client_->cause());
  }
}

void SessionKeeper::survey() {
  const auto result = std::make_shared<Survey>();
  const Nanos asked = monotonic_now();
  const bool attached = client_ && client_->is_attached();
  control_.run(
      [result, attached, name = reader_ ? reader_->name() : "", relay = settings_.relay_contact()] {
        result->relay_listens = attached || control::is_listening(relay);
        result->sessions = control::list_sessions();
        result->is_intact = !attached || !result->sessions || control::is_intact(name);
      },
      [this, result, asked](const std::string& error) {
        const Nanos now = monotonic_now();
        next_survey_ = now + (is_ready() ? survey_interval : retry_interval);
        if (elapsed(asked, now) > settings_.stall_timeout / 4) {
          // A hung session daemon stops the data too, and the streams need a moment to recover.
          trust_stalls_from_ = now + settings_.stall_timeout;
        }
        if (!error.empty()) {
          session_confirmed_ = false;
          go_blind(Gap::session_daemon_lost, error);
        } else if (!stopping_ && have_daemons(*result)) {
          on_survey(*result);
        }
        step();
      });
}

bool SessionKeeper::have_daemons(const Survey& survey) {
  const auto check = [this](Which which, bool reachable, Gap reason, const std::string& problem) {
    if (reachable) {
      daemons_.on_reachable(which);
      return;
    }
    session_confirmed_ = false;
    const bool starting = daemons_.on_missing(which);
    if (starting) {
      next_survey_ = monotonic_now() + starting_interval;
    }
    if (reader_ || !starting) {
      go_blind(reason, problem);
    }
  };
  check(Which::session_daemon, survey.sessions.has_value(), Gap::session_daemon_lost,
        "no session daemon is running that this user may control");
  check(Which::relay, survey.relay_listens, Gap::relay_lost,
        "no relay listens at " + settings_.relay_contact().text());
  return survey.sessions && survey.relay_listens;
}

void SessionKeeper::on_survey(const Survey& survey) {
  const control::SessionState* current = nullptr;
  std::vector<std::string> strays;
  for (const control::SessionState& session : *survey.sessions) {  // NOLINT(*-optional-access)
    if (reader_ && session.name == reader_->name()) {
      current = &session;
    } else if (session.name.starts_with(prefix_)) {
      strays.push_back(session.name);
    }
  }
  const State state = client_ ? client_->state() : State::ended;
  session_confirmed_ = current != nullptr && current->active && survey.is_intact;
  remove_old_folders();

  if (!strays.empty()) {
    destroy(std::move(strays));
  } else if (state == State::unreachable) {
    return;  // With the relay hung, creating a session would hang the session daemon, and new apps.
  } else if (!reader_) {
    start_successor(false);
  } else if (!session_confirmed_) {
    go_blind(Gap::session_lost, "the session has been stopped, disabled or destroyed");
    start_successor(false);
  } else if (state == State::ended) {
    go_blind(Gap::relay_lost, client_->cause());
    start_successor(false);
  } else if (state == State::bad_data && client_->time_in_state() > bad_data_patience) {
    start_successor(false);
  } else if (state == State::stalled && monotonic_now() >= trust_stalls_from_) {
    go_blind(Gap::stalled_buffer, "a buffer has stalled, as when an app dies in mid-write");
    stalled_session_ = reader_->name();
    start_successor(true);
  } else if (state == State::reading &&
             (fingerprint_ != recipe_.fingerprint() || client_->has_gathered_users())) {
    start_successor(true);
  }
}

void SessionKeeper::start_successor(bool seamless) {
  const std::string name = fmt::format(
      "{}{:08x}", settings_.collector_port == 0 ? local_prefix_ : prefix_, std::random_device{}());
  control_.run([name, recipe = recipe_] { control::start_session(name, recipe); },
               [this, name, seamless, made = recipe_.fingerprint()](const std::string& error) {
                 const Nanos now = monotonic_now();
                 if (!error.empty()) {
                   next_survey_ = now + survey_interval;  // That survey destroys what was made.
                   go_blind(Gap::session_lost, error);
                   return;
                 }
                 successor_ = {name, made, now, seamless};
                 if (reader_) {
                   reader_->begin_handover(now);
                 }
                 step();
               });
}

void SessionKeeper::take_over() {
  const Successor successor =
      *std::exchange(successor_, std::nullopt);  // NOLINT(*-optional-access)
  auto next = new_reader(successor.name, reader_ ? successor.started : 0);
  if (reader_) {
    reader_->finish();
    if (successor.seamless) {
      if (!client_ || !client_->is_drained()) {
        go_blind(Gap::relay_lost, "the old session could not be read to its end");
      }
      next->take_over_from(*reader_);
    }
  }
  client_.reset();
  reader_ = std::move(next);
  fingerprint_ = successor.fingerprint;
  session_confirmed_ = true;
  problem_ = "attaching to a new session";
  begin_reading();
  hooks_.on_new_session();
  next_survey_ = 0;  // It finds the old session, and destroys it.
}

void SessionKeeper::destroy(std::vector<std::string> names) {
  control_.run(
      [names = std::move(names), stalled = stalled_session_] {
        for (const std::string& name : names) {
          control::destroy_session(name, name == stalled);
        }
      },
      [this](const std::string& error) {
        if (!error.empty()) {
          log::warning("{}", error);
        }
        next_survey_ = monotonic_now() + (error.empty() ? 100 * millisecond : retry_interval);
      });
}

void SessionKeeper::begin_reading() {
  const auto on_change = [this] {
    if (client_ && client_->state() != State::reading) {
      next_survey_ = std::min(next_survey_, monotonic_now() + (in_outage_ ? retry_interval : 0));
    }
    step();
  };
  if (settings_.collector_port == 0) {
    client_ = std::make_unique<LiveClient>(loop_, settings_, *reader_, on_change);
  } else {
    client_ = std::make_unique<CollectorWatch>(loop_, settings_, reader_->name(), on_change);
  }
}

void SessionKeeper::go_blind(Gap reason, const std::string& problem) {
  if (!std::exchange(in_outage_, true)) {
    health_.on_gap(reason);
  }
  if (problem != problem_) {
    problem_ = problem;
    log::warning("{}", problem);
  }
}

void SessionKeeper::remove_old_folders() {
  std::vector<std::string> keep;
  if (reader_ && client_ && client_->state() != State::ended) {
    keep.push_back(reader_->name());
  }
  remove_session_folders(settings_.relay_directory, local_prefix_, keep);
}

void SessionKeeper::trim_ring(Nanos needed_since) {
  if (reader_ && settings_.collector_port == 0) {
    trimmer_.trim(settings_.relay_directory, reader_->name(), needed_since, monotonic_now());
  }
}

bool SessionKeeper::stop(bool for_good) {
  stopping_ = true;
  if (!for_good && !daemons_.owns_any()) {
    client_.reset();
    return true;
  }
  if (reader_ && !successor_) {
    reader_->begin_handover(monotonic_now());
  }
  loop_.run_until([this] { return !client_ || !client_->is_attached() || client_->is_drained(); },
                  second);
  // A stall may be too young to have been noticed, and there is no later chance.
  if (client_ && (client_->state() == State::stalled || !client_->is_drained())) {
    stalled_session_ = reader_->name();
  }
  client_.reset();
  if (reader_) {
    reader_->finish();
  }
  reader_.reset();
  successor_.reset();

  const auto is_idle = [this] { return !control_.busy(); };
  loop_.run_until(is_idle, 300 * millisecond);
  if (is_idle()) {
    remove_old_folders();
    control_.run(
        [prefix = prefix_, stalled = stalled_session_] {
          control::destroy_sessions_starting_with(prefix, stalled);
        },
        [](const std::string& /*error*/) {});
    loop_.run_until(is_idle, 700 * millisecond);
  }
  daemons_.stop(1200 * millisecond);
  remove_old_folders();
  return is_idle();
}

std::unique_ptr<SessionReader> SessionKeeper::new_reader(const std::string& name, Nanos started) {
  return std::make_unique<SessionReader>(name, started, ReadContext{sink_, health_});
}

void SessionKeeper::Successor::persist(Archive& archive) {
  archive(name, fingerprint, started, seamless);
}

void SessionKeeper::persist(Archive& archive) {
  bool has_session = reader_ != nullptr;
  archive(has_session, fingerprint_, successor_, stalled_session_);
  if (has_session) {
    if (archive.reading()) {
      reader_ = new_reader({}, 0);
    }
    archive(*reader_);
  }
}

}  // namespace clrtap::lttng
