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
  /// Whether the event is to be counted. Each event also shows something of the process's set-up.
  template <class Event>
  bool admit(const clr::Origin& origin) {
    if (origin.transport == clr::Transport::diagnostics) {
      return is_one_of<Event, clr::ExceptionNamed, clr::PolledCounter> ||
             origin.time >= everything_since_;
    }
    // Supplementing sessions make any app send some events to LTTng, but none of these two.
    if constexpr (is_one_of<Event, clr::JitStart, clr::AssemblyLoad>) {
      on_proof_of_lttng(origin.time);
    }
    if (origin.time >= everything_since_) {
      return false;
    }
    // Without EnableEventLog, other events still arrive.
    has_event_log_ |= is_one_of<Event, clr::GcStart, clr::ExceptionCatch, clr::ExceptionThrown,
                                clr::JitStart, clr::AssemblyLoad>;
    return true;
  }

  /// What the diagnostics sessions have to supply. Nothing while that is not known: they then
  /// supplement LTTng on trial. `progress` is that of the host's trace.
  [[nodiscard]] std::optional<sources::Share> share(sources::LttngHints hints, Nanos progress,
                                                    Nanos now) const;
  /// Returns whether this ends a break that has not been counted as a gap.
  bool on_sessions_start(sources::Share share, Nanos since);
  /// A runtime ends its sessions as it exits, so if `was_by_runtime`, they lapse only if the
  /// process is seen to go on running.
  void on_sessions_end(bool was_by_runtime, bool is_exit_visible, Nanos now);
  /// The daemon has restarted, which has ended any sessions.
  void on_restart(Nanos now);
  /// For a process that has not exited. True once for each lapse, which is to be counted as a gap.
  bool check_for_lapse(Nanos now);
  void on_silence(Nanos now) { observed_since_ = now; }

  /// Whether the process sends every kind of event that its sources ask for.
  [[nodiscard]] bool is_complete(Nanos now) const {
    return has_event_log_ || now >= everything_since_;
  }
  /// The host, with the progress and the start of observation that hold for this process.
  [[nodiscard]] Host view_of(Host host, Nanos now) const;
  /// `recorded` are the families of that view. `major_version` is zero if it is not known.
  [[nodiscard]] collectors::Supply supply(clr::Families recorded, unsigned major_version,
                                          Nanos now) const;

 private:
  friend class Process;  // It lists the fields for the checkpoint.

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
  Nanos everything_since_ = never;  // From then on, the trace's copies are dropped.
  Nanos sessions_since_ = never;
  Nanos lapses_at_ = never;
  Nanos observed_since_ = 0;  // Rates leave out what came before.
};

}  // namespace clrtap::process
