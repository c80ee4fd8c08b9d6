#include "sources/lttng/session_keeper.hpp"

#include "base/archive.hpp"
#include "base/log.hpp"

namespace clrtap::lttng {
namespace {

using State = WatchStatus::State;

constexpr Nanos survey_interval = 2 * second;
constexpr Nanos retry_interval = second;
constexpr Nanos starting_interval = 25 * millisecond;
/// A session that keeps giving bad data for this long is replaced.
constexpr Nanos bad_data_patience = 3 * second;
/// An old session is abandoned, with a gap, if it has not been read to its end after this long or
/// after four stall timeouts, whichever is longer.
constexpr Nanos shortest_drain_patience = 15 * second;

}  // namespace

bool SessionKeeper::is_reading(const Facts& facts) const {
  return is_confirmed_ && facts.watch.state == State::reading &&
         elapsed(facts.command_began, facts.now) < settings_.daemon_timeout;
}

Nanos SessionKeeper::rest(const Facts& facts) const {
  if (successor_ || (!is_reading(facts) && !in_outage_)) {
    return starting_interval;
  }
  return in_outage_ ? retry_interval / 4 : retry_interval;
}

SessionKeeper::Step SessionKeeper::step(const Facts& facts) {
  const WatchStatus& watch = facts.watch;
  check_watch(watch);
  if (is_reading(facts) && !problem_.empty() && !(in_outage_ && successor_)) {
    log::info("reading session {}", reader_->name());
    problem_.clear();
    if (!std::exchange(has_read_, true) || in_outage_) {
      on_reading(facts.now, std::exchange(in_outage_, false) || has_started_afresh_);
    }
  }
  if (facts.command_began != never) {
    return Step::wait;
  }
  if (!successor_) {
    return facts.now >= next_survey_ ? Step::survey : Step::wait;
  }
  const bool is_draining =
      (watch.is_attached() || watch.state == State::connecting) && !watch.is_drained;
  const Nanos patience = std::max(4 * settings_.stall_timeout, shortest_drain_patience);
  return is_draining && elapsed(successor_->started, facts.now) <= patience
             ? Step::wait
             : Step::read_new_session;
}

void SessionKeeper::check_watch(const WatchStatus& watch) {
  if (watch.state == State::bad_data) {
    begin_outage(Gap::bad_data, watch.cause);
  } else if (watch.state == State::unreachable) {
    begin_outage(Gap::relay_lost, watch.cause);
  } else if (watch.state == State::superseded && !successor_) {
    begin_outage(Gap::session_lost, watch.cause);
  }
}

void SessionKeeper::on_survey_ended(Nanos began, const Facts& facts) {
  next_survey_ = facts.now + (is_reading(facts) ? survey_interval : retry_interval);
  if (elapsed(began, facts.now) > settings_.stall_timeout / 4) {
    // A hung session daemon stops the data too, and the streams need a moment to recover.
    trust_stalls_from_ = facts.now + settings_.stall_timeout;
  }
}

void SessionKeeper::on_daemon_missing(Gap reason, const std::string& problem, bool is_starting,
                                      Nanos now) {
  is_confirmed_ = false;
  if (is_starting) {
    survey_by(now + starting_interval);
  }
  if (reader_ || !is_starting) {
    begin_outage(reason, problem);
  }
}

SessionKeeper::Decision SessionKeeper::on_survey(const Survey& survey, const Facts& facts) {
  Decision decision;
  is_confirmed_ = false;
  for (const control::SessionState& session : survey.sessions) {
    if (reader_ && session.name == reader_->name()) {
      decision.session_exists = true;
      is_confirmed_ = session.active && survey.is_intact;
    } else if (session.name.starts_with(prefix_)) {
      decision.strays.push_back(session.name);
    }
  }
  const State state = facts.watch.state;
  decision.is_recording = is_confirmed_ && facts.watch.is_attached();
  if (!decision.strays.empty()) {
    decision.action = Decision::destroy_strays;
  } else if (!reader_) {
    decision.action = Decision::start_first;
  } else if (state != State::unreachable && is_broken(facts)) {
    // Not while the relay hangs: a new session would then hang the session daemon, and new apps.
    decision.action = Decision::replace;
  } else if (state == State::reading) {
    decision.action = Decision::keep;
  }
  return decision;
}

bool SessionKeeper::is_broken(const Facts& facts) {
  const WatchStatus& watch = facts.watch;
  if (!is_confirmed_) {
    begin_outage(Gap::session_lost, "the session has been stopped, disabled or destroyed");
  } else if (watch.state == State::ended) {
    begin_outage(Gap::relay_lost, watch.cause);
  } else if (watch.state == State::stalled && facts.now >= trust_stalls_from_) {
    begin_outage(Gap::stalled_buffer, "a buffer has stalled, as when an app dies in mid-write");
    stalled_session_ = reader_->name();
  } else {
    return watch.state == State::bad_data && elapsed(watch.since, facts.now) > bad_data_patience;
  }
  return true;
}

void SessionKeeper::on_session_started(std::string name, std::uint64_t fingerprint, bool seamless,
                                       Nanos now) {
  successor_ = {std::move(name), fingerprint, now, seamless};
  if (reader_) {
    reader_->begin_handover(now);
  }
}

void SessionKeeper::on_start_failed(const std::string& error, Nanos now) {
  next_survey_ = now + survey_interval;  // That survey destroys the half-made session.
  if (is_confirmed_ && is_observing()) {
    log::warning("{}", error);  // The old session still records, so nothing is lost.
  } else {
    begin_outage(Gap::session_lost, error);
  }
}

void SessionKeeper::take_over(const Facts& facts) {
  const Successor successor = *std::exchange(successor_, std::nullopt);
  auto next =
      std::make_unique<SessionReader>(successor.name, reader_ ? successor.started : 0, context_);
  has_started_afresh_ = has_started_afresh_ || !reader_;
  if (reader_) {
    reader_->finish();
    if (successor.seamless) {
      if (!facts.watch.is_drained) {
        begin_outage(Gap::relay_lost, "the old session could not be read to its end");
      }
      next->take_over_from(*reader_);
    }
  }
  reader_ = std::move(next);
  fingerprint_ = successor.fingerprint;
  is_confirmed_ = true;
  problem_ = "attaching to a new session";
  survey_by(0);  // That survey finds the old session as a stray, and destroys it.
}

void SessionKeeper::begin_outage(Gap reason, const std::string& problem) {
  if (!std::exchange(in_outage_, true)) {
    context_.health.on_gap(reason);
  }
  if (problem != std::exchange(problem_, problem)) {
    log::warning("{}", problem);
  }
}

void SessionKeeper::begin_closing(Nanos now) {
  if (reader_ && !successor_) {
    reader_->begin_handover(now);
  }
}

void SessionKeeper::close(const WatchStatus& watch) {
  if (reader_) {
    // An undrained session counts as stalled, as its stall may be too recent to notice.
    if (watch.state == State::stalled || !watch.is_drained) {
      stalled_session_ = reader_->name();
    }
    reader_->finish();
  }
  reader_.reset();
  successor_.reset();
}

void SessionKeeper::Successor::persist(Archive& archive) {
  archive.fields(1, name, fingerprint, started, seamless);
}

void SessionKeeper::persist(Archive& archive) {
  bool has_session = reader_ != nullptr;
  archive.fields(1, has_session, fingerprint_, successor_, stalled_session_);
  if (has_session) {
    if (archive.reading()) {
      reader_ = std::make_unique<SessionReader>("", 0, context_);
    }
    archive.fields(5, *reader_);
  }
}

}  // namespace clrtap::lttng
