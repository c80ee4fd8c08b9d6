#pragma once

#include "collectors/process_metrics.hpp"
#include "process/host.hpp"
#include "sources/sink.hpp"

namespace clrtap::process {

/// Knows which source supplies which kinds of event for one process, and since when. Each kind has
/// one source at a time, so no event counts twice. It does no I/O and reads no clock.
///
/// The trace supplies what it can, and diagnostics sessions supplement it. For a process that LTTng
/// does not see, the sessions supply everything. If they end while the process runs, they have
/// lapsed: the series that they fed are absent until a source supplies them again.
class Coverage {
 public:
  /// Whether to count the event. Also notes what the event reveals about how the process is traced.
  template <class Event>
  bool admit(const clr::Origin& origin) {
    if (origin.transport == clr::Transport::diagnostics) {
      return is_one_of<Event, clr::ExceptionNamed, clr::PolledCounter> ||
             origin.time >= everything_since_;
    }
    // Supplementing sessions make any app send some events to LTTng, but never these two, which
    // therefore prove that the app is set up for LTTng.
    if constexpr (is_one_of<Event, clr::JitStart, clr::AssemblyLoad>) {
      on_proof_of_lttng(origin.time);
    }
    if (origin.time >= everything_since_) {
      return false;
    }
    // Only these events prove that EnableEventLog is set: others arrive without it.
    has_event_log_ |= is_one_of<Event, clr::GcStart, clr::ExceptionCatch, clr::ExceptionThrown,
                                clr::JitStart, clr::AssemblyLoad>;
    return true;
  }

  /// What the diagnostics sessions must supply, or nullopt while that is unknown; the sessions then
  /// supplement LTTng as a trial. `progress` is the progress of the host's trace.
  [[nodiscard]] std::optional<sources::Share> share(sources::LttngHints hints, Nanos progress,
                                                    Nanos now) const;
  /// Returns true if the new sessions end an interruption that has not been counted as a gap.
  bool on_sessions_start(sources::Share share, Nanos since);
  /// Notes that the sessions have ended. A runtime ends its sessions as it exits, so if
  /// `was_by_runtime`, the sessions lapse only if the process is seen to keep running.
  void on_sessions_end(bool was_by_runtime, bool is_exit_visible, Nanos now);
  /// The daemon has restarted, which has ended any sessions.
  void on_restart(Nanos now);
  /// Returns true once for each lapse, which the caller counts as a gap. Call this only for a
  /// process that has not exited.
  bool check_for_lapse(Nanos now);
  void on_silence(Nanos now) { observed_since_ = now; }

  /// Whether the process sends every kind of event that its sources ask for.
  [[nodiscard]] bool is_complete(Nanos now) const {
    return has_event_log_ || now >= everything_since_;
  }
  /// A copy of `host` with the progress and the start of observation that apply to this process.
  [[nodiscard]] Host view_of(Host host, Nanos now) const;
  /// Which families are complete, and which have stopped. `recorded` comes from view_of().
  /// `major_version` is the runtime's, or zero if unknown.
  [[nodiscard]] collectors::Supply supply(clr::Families recorded, unsigned major_version,
                                          Nanos now) const;

 private:
  friend class Process;  // Process saves these fields in the checkpoint.

  /// The checkpoint stores these numbers.
  enum class Sessions : std::uint8_t {
    none,
    running,
    interrupted,  // They lapse at `lapses_at_`, unless they return or the process exits.
    lapsed,
    finished,  // Probably by an exit that clrtap cannot see.
  };

  template <class Event, class... Listed>
  static constexpr bool is_one_of = (std::is_same_v<Event, Listed> || ...);

  void on_proof_of_lttng(Nanos time);

  Sessions sessions_ = Sessions::none;
  bool is_set_up_for_lttng_ = false;
  bool has_event_log_ = false;
  /// Since when the sessions have supplied everything. The trace's later events are dropped.
  Nanos everything_since_ = never;
  Nanos sessions_since_ = never;
  Nanos lapses_at_ = never;
  Nanos observed_since_ = 0;  // Rates exclude the time before this.
};

}  // namespace clrtap::process
