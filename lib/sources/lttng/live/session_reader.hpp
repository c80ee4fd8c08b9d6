#pragma once

#include <map>
#include <string>

#include "sources/lttng/live/trace_reader.hpp"

namespace clrtap::lttng {

/// The relay does not have the session, or has sent all that it ever will.
class SessionEnded : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// All that has been read of one session. It outlives connections to the relay and, through the
/// checkpoint, clrtap itself.
class SessionReader {
 public:
  /// A trace for each Unix user, and in it a stream for each CPU.
  static constexpr std::size_t max_traces = 1024;
  static constexpr std::size_t max_streams_per_trace = 8192;

  /// The time before `started` counts as a gap, so no event is paired with one from before then.
  SessionReader(std::string name, Nanos started, ReadContext context)
      : name_{std::move(name)}, started_{started}, context_{std::move(context)} {}

  [[nodiscard]] const std::string& name() const { return name_; }
  ReadContext& context() { return context_; }

  /// The trace at this path of the relay's. Throws BadData past the limit, and SessionEnded if the
  /// path is of a later session with the same name.
  TraceReader& trace_at(std::string_view path);
  /// Delivers the ordered events that are due, and reports the progress. If no trace has a stream
  /// to wait for, the progress is `idle_progress`, which is on this machine's clock.
  void release(Nanos idle_progress);

  /// Whether the users have grown since the session began by more than four, and by more than a
  /// quarter. A user's buffers last as long as the session, so only a renewal frees unused ones.
  [[nodiscard]] bool has_gathered_users() const {
    const std::size_t first = first_users_.value_or(traces_.size());
    return traces_.size() > first + std::max<std::size_t>(4, first / 4);
  }

  [[nodiscard]] std::size_t user_count() const { return traces_.size(); }
  /// Whether LTTng has failed to make some user's buffers, and has made only their metadata. Even
  /// if it succeeds for a later app, it never tells the relay of those streams.
  [[nodiscard]] bool has_user_without_streams() const;
  /// Every earlier event has been counted.
  [[nodiscard]] Nanos counted_until() const { return std::min(progress_, context_.outgoing.cut()); }

  /// Stops counting at `cut`, from when another session is recording the same events.
  void begin_handover(Nanos cut) { context_.outgoing = Handover{cut}; }
  [[nodiscard]] bool is_handing_over() const { return context_.outgoing.cut() != never; }
  /// Whether every stream that still advances has been read past the overlap.
  [[nodiscard]] bool is_drained() const { return progress_ >= context_.outgoing.end(); }
  /// Continues exactly where `previous`, which is drained, left off.
  void take_over_from(SessionReader& previous);
  /// Leaves out what came before `time`, which another session has counted.
  void skip_until(Nanos time) {
    context_.incoming = Handover{saturating_sub(time, Handover::overlap)};
  }
  /// The latest time that any stream has reached.
  [[nodiscard]] Nanos newest_time() const;
  /// Delivers the events that are still queued.
  void finish();

  void persist(Archive& archive);

 private:
  std::string name_;
  std::string folder_;
  Nanos started_;
  ReadContext context_;
  std::map<std::string, TraceReader> traces_;
  std::map<std::string, Nanos> inherited_unbroken_since_;
  Nanos progress_ = 0;
  std::optional<std::size_t> first_users_;
};

}  // namespace clrtap::lttng
