#include "process/coverage.hpp"

namespace clrtap::process {
namespace {

using clr::Family;
using sources::Share;

/// The length of the trial that shows whether an app is set up for LTTng. The first diagnostics
/// session makes the app compile its counters' code, so LTTng should carry JIT events. If this much
/// of LTTng's stream has none, the diagnostics sessions take over everything.
constexpr Nanos trial_span = 2 * second;
/// The trial also fails if LTTng has not delivered `trial_span` of its stream within this time.
constexpr Nanos trial_timeout = 8 * second;
/// Time for an app to finish exiting, to get new sessions, or to notice that its old ones are gone.
constexpr Nanos grace = 5 * second;

}  // namespace

void Coverage::on_proof_of_lttng(Nanos time) {
  // Sessions that supply everything also make the app send these events to LTTng. So the events
  // prove nothing until the app has had time to drop those sessions.
  if (sessions_ == Sessions::lapsed && everything_since_ != never && time > lapses_at_ + grace) {
    everything_since_ = never;
    observed_since_ = time;
  }
  is_set_up_for_lttng_ |= time < everything_since_;
}

std::optional<Share> Coverage::share(sources::LttngHints hints, Nanos progress, Nanos now) const {
  if (everything_since_ != never || !hints.may_be_loaded) {
    return Share::everything;
  }
  if (is_set_up_for_lttng_ || !hints.has_same_key) {
    return Share::supplement;
  }
  const bool has_failed_trial =
      sessions_ == Sessions::running && (elapsed(sessions_since_, progress) >= trial_span ||
                                         elapsed(sessions_since_, now) >= trial_timeout);
  return has_failed_trial ? std::optional{Share::everything} : std::nullopt;
}

bool Coverage::on_sessions_start(Share share, Nanos since) {
  const Sessions before = std::exchange(sessions_, Sessions::running);
  if (before != Sessions::running) {
    sessions_since_ = since;
  }
  if (share == Share::everything && (before != Sessions::running || everything_since_ == never)) {
    everything_since_ = std::min(everything_since_, since);
    observed_since_ = since;
  }
  return before == Sessions::interrupted || before == Sessions::finished;
}

void Coverage::on_sessions_end(bool was_by_runtime, bool is_exit_visible, Nanos now) {
  if (sessions_ == Sessions::running) {
    sessions_ = was_by_runtime && !is_exit_visible ? Sessions::finished : Sessions::interrupted;
    lapses_at_ = was_by_runtime ? now + grace : now;
  }
}

void Coverage::on_restart(Nanos now) {
  sessions_ = sessions_ == Sessions::running ? Sessions::interrupted : sessions_;
  lapses_at_ = now + grace;
  observed_since_ = everything_since_ == never ? 0 : now;
}

bool Coverage::check_for_lapse(Nanos now) {
  const bool is_due = sessions_ == Sessions::interrupted && now >= lapses_at_;
  sessions_ = is_due ? Sessions::lapsed : sessions_;
  return is_due;
}

Host Coverage::view_of(Host host, Nanos now) const {
  if (everything_since_ != never) {  // The sessions supply everything, so LTTng is irrelevant.
    host.progress = std::max(host.progress, saturating_sub(now, sources::diagnostics_delay));
    host.observed_since = 0;
    host.recorded = clr::Families::all();
  }
  host.observed_since = std::max(host.observed_since, observed_since_);
  return host;
}

collectors::Supply Coverage::supply(clr::Families recorded, unsigned major_version,
                                    Nanos now) const {
  // Managed code writes these events, to LTTng too, only while a diagnostics session asks for them.
  clr::Families need_sessions{Family::thread_pool};
  need_sessions.set(Family::contention, major_version >= 11);

  collectors::Supply supply{.complete = is_complete(now) ? recorded : clr::Families{}};
  if (sessions_ == Sessions::none) {
    supply.complete = supply.complete & ~need_sessions;
  } else if (sessions_ == Sessions::lapsed) {
    supply.stopped = everything_since_ == never ? need_sessions : ~clr::Families{Family::process};
    supply.have_exception_types_stopped = true;
  }
  return supply;
}

}  // namespace clrtap::process
