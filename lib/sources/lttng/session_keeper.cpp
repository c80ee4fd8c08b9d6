#include "sources/lttng/session_keeper.hpp"

#include <random>

#include "base/archive.hpp"
#include "base/log.hpp"
#include "sources/lttng/live/collector_watch.hpp"
#include "sources/lttng/live/live_client.hpp"
#include "sources/lttng/relay/relay_folders.hpp"

namespace clrtap::lttng {
namespace {

using State = SessionWatch::State;
using Which = Daemons::Which;

constexpr Nanos survey_interval = 2 * second;
constexpr Nanos retry_interval = second;
constexpr Nanos starting_interval = 25 * millisecond;
/// A session that keeps giving bad data for this long is replaced.
constexpr Nanos bad_data_patience = 3 * second;
/// The session daemon waits 5 s for each paused app as a session starts, and again as one ends.
constexpr Nanos wait_per_paused_app = 10 * second;
/// Meanwhile new apps go uncounted. That is worse than a few silent ones, but not for ever.
constexpr Nanos longest_wait_with_silent_apps = minute;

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
      control_{loop},
      delivery_{loop, health, hooks_.delivery} {}

void SessionKeeper::start(clr::Families families) {
  reconfigure(settings_, families);
  has_adopted_session_ = reader_ != nullptr;
  if (reader_) {
    begin_reading();
  }
  if (settings_.is_sender()) {
    const HttpPoller::Target target{settings_.collector(), std::string{ring_share_path},
                                    settings_.daemon_timeout, 5 * second};
    share_poller_.emplace(loop_, target, [this](const auto& bytes, const auto& /*cause*/) {
      has_asked_for_share_ = true;
      ring_share_ = bytes ? std::strtoull(bytes->c_str(), nullptr, 10) : ring_share_;
    });
  }
  loop_.repeat([this] {
    step();
    if (successor_ || (!is_reading() && !in_outage_)) {
      return starting_interval;
    }
    return stopping_ ? never : retry_interval / (in_outage_ ? 4 : 1);
  });
}

void SessionKeeper::reconfigure(const Settings& settings, clr::Families families) {
  const bool reconnect = client_ && settings != settings_;
  settings_ = settings;
  recipe_ = make_recipe(settings_, families);
  next_survey_ = 0;
  if (reconnect) {
    begin_reading();
  }
}

bool SessionKeeper::is_reading() const {
  return session_confirmed_ && client_ && client_->state() == State::reading &&
         control_.busy_for() < settings_.daemon_timeout;
}

void SessionKeeper::step() {
  if (stopping_) {
    return;
  }
  watch_client();
  watch_apps();
  if (control_.busy_for() >= settings_.daemon_timeout) {
    on_session_daemon_silent();
  }
  if (is_reading() && !problem_.empty() && !(in_outage_ && successor_)) {
    log::info("reading session {}", reader_->name());
    problem_.clear();
    if (!std::exchange(has_observed_, true) || in_outage_) {
      delivery_.roll().on_observing(monotonic_now(), in_outage_ || !has_adopted_session_);
    }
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

void SessionKeeper::watch_apps() {
  const auto reading = [this] {
    const bool has_heartbeats =
        reader_ && !settings_.is_sender() && channel_ &&
        std::ranges::count(channel_->tracepoints, bridge::heartbeat_tracepoint) > 0;
    return RollCall::Reading{.is_observing = has_observed_ && !in_outage_,
                             .heard_until = has_heartbeats ? reader_->counted_until() : 0,
                             .last_loss = reader_ ? reader_->context().last_loss : 0};
  };
  delivery_.step(reading, [this] {
    users_seen_.merge(delivery_.roll().users());
    next_survey_ = std::exchange(awaits_scan_, false) ? 0 : next_survey_;
    step();
  });
}

void SessionKeeper::on_session_daemon_silent() {
  const Nanos silence = control_.busy_for();
  const bool knows_pauses = delivery_.knows_pauses(elapsed(silence, monotonic_now()));
  const std::vector<App> paused = delivery_.roll().paused_apps();
  // Creating a session also waits for the relay, so that may be the one that hangs.
  go_blind(Gap::session_daemon_lost,
           "the session daemon does not answer" +
               (paused.empty() ? "" : "; it may be waiting for the paused " + list_of(paused)));
  if (knows_pauses) {
    daemons_.on_silent(Which::session_daemon,
                       elapsed(paused.size() * wait_per_paused_app, silence));
  }
}

void SessionKeeper::survey() {
  const auto result = std::make_shared<Survey>();
  const Nanos asked = monotonic_now();
  const bool attached = client_ && client_->is_attached();
  control_.run(
      [result, attached, name = reader_ ? reader_->name() : "", prefix = prefix_,
       settings = settings_, users = delivery_.roll().users().size()] {
        result->relay_listens = attached || control::is_listening(settings.relay_contact());
        result->sessions = control::list_sessions();
        if (attached && result->sessions) {
          result->channel = control::intact_channel(name);
          result->is_intact = result->channel.has_value();
        }
        result->room = measure_room(settings, users, name.empty() ? prefix : name);
      },
      [this, result, asked](const std::string& error) {
        const Nanos now = monotonic_now();
        next_survey_ = now + (is_reading() ? survey_interval : retry_interval);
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
  if (survey.channel && reader_) {
    channel_ = survey.channel;
    reader_->context().ring_size = channel_->sizes.ring();
    hooks_.on_families(families_fed_by(channel_->tracepoints));
  }
  const Room room = room_for_a_session(survey.room);
  const bool exists = current != nullptr;
  remove_old_folders();

  if (!strays.empty()) {
    destroy(std::move(strays));
  } else if (state == State::unreachable) {
    return;  // With the relay hung, creating a session would hang the session daemon, and new apps.
  } else if (!reader_) {
    // The session is sized for the users that the first scan finds, and for a sender's share.
    awaits_scan_ = !delivery_.knows_pauses(started_);
    if (!awaits_scan_ && (has_asked_for_share_ || !settings_.is_sender())) {
      start_successor(room, false);
    }
  } else if (!session_confirmed_) {
    go_blind(Gap::session_lost, "the session has been stopped, disabled or destroyed");
    replace_broken_session(room, exists, false);
  } else if (state == State::ended) {
    go_blind(Gap::relay_lost, client_->cause());
    replace_broken_session(room, exists, false);
  } else if (state == State::bad_data && client_->time_in_state() > bad_data_patience) {
    replace_broken_session(room, exists, false);
  } else if (state == State::stalled && monotonic_now() >= trust_stalls_from_) {
    go_blind(Gap::stalled_buffer, "a buffer has stalled, as when an app dies in mid-write");
    stalled_session_ = reader_->name();
    replace_broken_session(room, exists, true);
  } else if (state == State::reading && survey.channel) {
    check_buffers(room);
    renew_if_worthwhile(room);
  }
}

Room SessionKeeper::room_for_a_session(Room measured) const {
  measured.users = delivery_.roll().users().size();
  if (measured.buffers && channel_ && session_confirmed_) {
    measured.buffers->held =
        users_with_buffers() * channel_->sizes.shared_memory_per_user(measured);
  }
  if (ring_share_) {
    measured.ring = Space{*ring_share_};
  }
  return measured;
}

/// A sender reads no traces, and so goes by /proc.
std::uint64_t SessionKeeper::users_with_buffers() const {
  return settings_.is_sender() ? users_seen_.size() : reader_->user_count();
}

void SessionKeeper::check_buffers(const Room& room) {
  // The relay announces a user's metadata and streams together, but a round can end between them.
  const bool lacks_streams = reader_->has_user_without_streams();
  surveys_without_streams_ = lacks_streams ? surveys_without_streams_ + 1 : 0;
  if (room.buffers && room.buffers->free < channel_->sizes.shared_memory_per_user(room)) {
    delivery_.on_buffers_checked("/dev/shm has no room for another user's buffers");
  } else if (surveys_without_streams_ > 1) {
    delivery_.on_buffers_checked("LTTng could not make a user's buffers, as when /dev/shm is full");
  } else if (!lacks_streams) {
    delivery_.on_buffers_checked({});
  }
  const auto earlier = std::exchange(size_problems_, sizes_that_do_not_fit(settings_, room));
  if (earlier.size() != size_problems_.size()) {
    std::ranges::for_each(size_problems_, [](const std::string& one) { log::error("{}", one); });
  }
}

void SessionKeeper::renew_if_worthwhile(const Room& room) {
  const Nanos now = monotonic_now();
  const auto wish = policy_.wish(
      settings_,
      {.sizes = channel_->sizes,
       .room = room,
       .users_with_buffers = users_with_buffers(),
       .has_silent_apps = surveys_without_streams_ > 1 || delivery_.roll().wants_new_session(),
       .files_removed = files_removed_,
       .config_changed = fingerprint_ != recipe_.fingerprint,
       .collector_asks = client_->advises_renewal()},
      now);
  waits_for_paused_apps_ = waits_for_paused_apps_ && wish;
  if (!wish) {
    return;
  }
  const std::string_view reason = describe(wish->reason);
  if (!fits_now(sizes_for(settings_, room), room)) {
    log::warning("a new session is needed, since {}, but /dev/shm has no room for one", reason);
    return;
  }
  awaits_scan_ = !delivery_.knows_pauses(std::max(wish->since, elapsed(survey_interval, now)));
  if (awaits_scan_) {
    return;
  }
  const std::vector<App> paused = delivery_.roll().paused_apps();
  const bool can_wait = wish->reason != RenewalPolicy::Reason::silent_apps ||
                        elapsed(wish->since, now) < longest_wait_with_silent_apps;
  waits_for_paused_apps_ = !paused.empty() && can_wait;
  if (waits_for_paused_apps_) {
    log::warning(
        "a new session is needed, since {}, but it would delay other apps while these are paused: "
        "{}",
        reason, list_of(paused));
  } else {
    log::info("starting a new session, since {}", reason);
    start_successor(room, true);
  }
}

void SessionKeeper::replace_broken_session(const Room& room, bool exists, bool seamless) {
  if (exists && !fits_now(sizes_for(settings_, room), room)) {
    // Only the old session's memory is to be had. The next survey finds the session gone.
    remove_session_folders(settings_.relay_directory, reader_->name(), {});
    destroy({reader_->name()});
  } else {
    start_successor(room, seamless);
  }
}

void SessionKeeper::start_successor(const Room& room, bool seamless) {
  const std::string name = fmt::format("{}{:08x}", settings_.is_sender() ? prefix_ : local_prefix_,
                                       std::random_device{}());
  control_.run(
      [name, recipe = recipe_, sizes = sizes_for(settings_, room)] {
        control::start_session(name, recipe, sizes);
      },
      [this, name, seamless, made = recipe_.fingerprint](const std::string& error) {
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
  waits_for_paused_apps_ = files_removed_ = false;
  surveys_without_streams_ = 0;
  users_seen_.clear();
  policy_.on_renewal(monotonic_now());
  delivery_.roll().on_new_session();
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
  if (settings_.is_sender()) {
    client_ = std::make_unique<CollectorWatch>(loop_, settings_, reader_->name(), on_change);
  } else {
    client_ = std::make_unique<LiveClient>(loop_, settings_, *reader_, on_change);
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

DeliveryReport SessionKeeper::report() const {
  return {.is_reading = is_reading(),
          .apps = delivery_.roll().states(waits_for_paused_apps_),
          .buffer_problem = delivery_.buffer_problem(),
          .size_problems = size_problems_};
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
  ReadContext context{sink_, health_};
  context.on_heartbeat = [this](const Heartbeat& one) { delivery_.roll().on_heartbeat(one); };
  return std::make_unique<SessionReader>(name, started, std::move(context));
}

void SessionKeeper::Successor::persist(Archive& archive) {
  archive.fields(1, name, fingerprint, started, seamless);
}

void SessionKeeper::persist(Archive& archive) {
  bool has_session = reader_ != nullptr;
  archive.fields(1, has_session, fingerprint_, successor_, stalled_session_);
  if (has_session) {
    if (archive.reading()) {
      reader_ = new_reader({}, 0);
    }
    archive.fields(5, *reader_);
  }
}

}  // namespace clrtap::lttng
