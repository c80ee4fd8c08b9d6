#include "bridge/watcher.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "bridge/call_sites.hpp"
#include "bridge/descriptors.hpp"
#include "bridge/trace_clock.hpp"

namespace clrtap::bridge {
namespace {

constexpr Nanos heartbeat_period = heartbeat_seconds * second;

std::uint32_t random_id() {
  auto id = static_cast<std::uint32_t>(now());  // Serves if the kernel has no random bytes yet.
  constexpr unsigned without_blocking = 1;
  ::syscall(SYS_getrandom, &id, sizeof(id), without_blocking);
  return id;
}

Patience brief_patience() { return Patience{Patience::quiet_slices * Patience::slice}; }

}  // namespace

void Watcher::BackOff::begin() {
  constexpr Nanos longest = 64 * second;
  const bool was_long_ago = pause_ == 0 || now() - until_ > longest;
  pause_ = was_long_ago ? second : std::min(2 * pause_, longest);
  until_ = now() + pause_;
}

Watcher::Watcher(Providers& providers) : tracer_{providers}, id_{random_id()} {}

void Watcher::start_tracing() {
  is_recognised_ = true;
  trouble_ = tracer_.load(WaitGuard::App::starting);
  if (trouble_) {
    note_loss();
  }
  has_started_.set();
}

void Watcher::run() {
  // A known runtime offers its tracepoints within a few milliseconds.
  for (Nanos timeout = second; !has_started_.wait(timeout); timeout = heartbeat_period) {
    show(is_recognised_ ? Trouble::daemon_hung : Trouble::unknown_runtime);
  }
  if (trouble_) {
    show(trouble_);
    sleep_for(time_to_next_check());
  }
  for (bool is_first = true; !is_stopped_; is_first = false) {
    const Nanos began = now();
    const std::optional<Trouble> trouble = check();
    last_check_ = began;
    if (trouble != trouble_ || is_first) {
      trouble_ = trouble;
      last_change_ = now();
      last_beat_period_.reset();
      show(trouble);
    }
    if (!trouble) {
      beat();
    }
    sleep_for(time_to_next_check());
  }
}

Nanos Watcher::time_to_next_check() const {
  // Most troubles pass at once, and a brief app should get to report them. An app that needs the
  // daemon's clock is not woken by the daemon, and should not miss the start of its session.
  const bool is_fresh = now() - last_change_ < second && missed_since_;
  const bool awaits_clock = trouble_ == Trouble::no_daemon && !ust.has_tracer();
  if (trouble_ && (is_fresh || awaits_clock)) {
    return 100 * millisecond;
  }
  return second - (trace_clock::from_app_time(now()) % second);
}

std::optional<Trouble> Watcher::check() {
  if (!ust.has_tracer()) {
    if (const auto trouble = tracer_.load(WaitGuard::App::running)) {
      return trouble;
    }
  }
  tracer_.register_rest();
  return check_connection();
}

/// Returns whether the connection that the last check found has been lost.
bool Watcher::refresh_connection(bool is_recording) {
  const bool is_lost = !connection_.is_intact();
  // A recording that has just begun may come from a second daemon.
  const bool has_begun = is_recording && !was_recording_;
  was_recording_ = is_recording;
  // Searching the descriptors of a large app each second would be dear, so while there is no daemon
  // that is left until look_for_daemon() has found one.
  const bool may_be_connecting = !connection_.is_whole() && trouble_ != Trouble::no_daemon;
  if (is_lost || has_begun || may_be_connecting) {
    connection_ = Connection::find();
    is_answered_ = is_answered_ && !is_lost;
    if (const auto daemon = connection_.sole_daemon()) {
      trace_clock::follow(*daemon);
    }
  }
  return is_lost;
}

std::optional<Trouble> Watcher::check_connection() {
  if (is_withdrawn_) {
    if (!back_off_.is_over() ||
        !descriptors::are_free(descriptors::for_connecting() + descriptors::reserve)) {
      return withdraw();
    }
    is_withdrawn_ = false;
  }
  const bool is_recording = tracer_.heartbeat().is_wanted() || call_sites::are_recorded();
  const bool is_lost = refresh_connection(is_recording);
  if (is_lost) {
    note_loss();
  }
  // An app that is being recorded is left alone, however few descriptors it has.
  const int needed = (descriptors::reserve / 2) + (is_recording ? 0 : descriptors::for_a_session());
  if ((is_lost || !is_recording) && !descriptors::are_free(needed)) {
    back_off_.begin();
    return withdraw();
  }
  if (!is_recording && !connection_.exists()) {
    return look_for_daemon();
  }
  for (SessionDaemon& daemon : tracer_.daemons()) {
    daemon.wait_file().restore();
  }
  mend_half_connection();
  if (half_connected_since_ && missed_since_) {
    return Trouble::daemon_hung;
  }
  if (is_recording) {
    return std::nullopt;
  }
  is_answered_ = is_answered_ || Connection::has_been_answered();
  return is_answered_ ? Trouble::no_buffers : Trouble::daemon_hung;
}

/// Gives the app UST's descriptors. When UST has too few for its buffers, it takes all that are
/// left, drops the connection and starts again, without a pause.
Trouble Watcher::withdraw() {
  note_loss();
  if (!std::exchange(is_withdrawn_, true)) {
    last_connected_ = now();
  }
  // A listener that was in its pause of 5 s connects once more. After that, the search through an
  // app's full table of descriptors would be wasted.
  if (now() - last_connected_ > 10 * second) {
    return Trouble::no_descriptors;
  }
  for (SessionDaemon& daemon : tracer_.daemons()) {
    daemon.wait_file().hold_listener();
  }
  // The listener goes to sleep only if the shutdown comes between two commands.
  constexpr int attempts = 20;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    connection_ = Connection::find();
    if (!connection_.exists()) {
      break;
    }
    last_connected_ = now();
    connection_.shut_down();
    sleep_for(5 * millisecond);
  }
  return Trouble::no_descriptors;
}

Trouble Watcher::look_for_daemon() {
  Trouble trouble = Trouble::no_daemon;
  for (SessionDaemon& daemon : tracer_.daemons()) {
    Patience patience = brief_patience();
    const SessionDaemon::State state = daemon.probe(patience);
    if (state == SessionDaemon::State::absent) {
      daemon.wait_file().restore();
      continue;
    }
    trouble = Trouble::daemon_hung;
    if (state == SessionDaemon::State::accepting) {
      trace_clock::follow(daemon.pid());
      if (Connection::find().exists()) {
        return Connection::has_been_answered() ? Trouble::no_buffers : Trouble::daemon_hung;
      }
      note_loss();
      daemon.wait_file().wake_listener();
    }
  }
  return trouble;
}

/// UST shuts its socket for requests when one has had no answer for 3 s, and keeps the other. It
/// can then record no new event until it has connected again.
void Watcher::mend_half_connection() {
  if (connection_.is_whole() || !connection_.exists()) {
    half_connected_since_.reset();
    return;
  }
  half_connected_since_ = half_connected_since_.value_or(now());
  if (now() - *half_connected_since_ < second || !back_off_.is_over()) {
    return;  // UST may be just between its two connects.
  }
  note_loss();
  for (SessionDaemon& daemon : tracer_.daemons()) {
    Patience patience = brief_patience();
    if (daemon.probe(patience) == SessionDaemon::State::hung) {
      return;
    }
  }
  back_off_.begin();
  connection_.shut_down();
}

void Watcher::note_loss() {
  missed_since_ = missed_since_.value_or(last_check_);
  last_beat_period_.reset();
}

void Watcher::show(std::optional<Trouble> trouble) const {
  ThreadName name{};
  char* rest = std::ranges::copy(thread_prefix, name.data()).out;
  if (trouble) {
    std::ranges::copy(trouble_names[static_cast<std::size_t>(*trouble)], rest);
  } else {
    std::snprintf(rest, name.size() - thread_prefix.size(), "%08x", id_);
  }
  set_thread_name(name);
}

void Watcher::beat() {
  const Nanos period = trace_clock::from_app_time(now()) / heartbeat_period;
  if (!tracer_.heartbeat().is_wanted()) {
    last_beat_period_.reset();
  } else if (period != last_beat_period_) {
    last_beat_period_ = period;
    const Nanos since = missed_since_ ? trace_clock::from_app_time(*missed_since_) : 0;
    if (tracer_.heartbeat().send(id_, static_cast<std::uint64_t>(since))) {
      missed_since_.reset();
    }
  }
}

}  // namespace clrtap::bridge
