#pragma once

#include <memory>

#include "sources/recording/sink.hpp"

namespace clrtap::recording {

/// What the streams of one trace share. A trace has the events of one user or one process.
struct TraceState {
  /// When the last gap in any stream ended. Threads move between streams, so after a gap in one
  /// stream, no stream's end event may be paired with an earlier start event.
  Nanos unbroken_since = 0;
};

/// A cursor over one stream, and one input of the merge by time. A lane stops at its next event or
/// gap until the other lanes have delivered everything earlier.
class Lane {
 public:
  Lane(std::shared_ptr<TraceState> trace, Sink& sink) : trace_{std::move(trace)}, sink_{sink} {}
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  virtual ~Lane() = default;

  /// Moves to the next event or gap. Returns false when nothing readable is left.
  virtual bool advance() = 0;
  [[nodiscard]] Nanos time() const { return time_; }
  [[nodiscard]] bool is_at_event() const { return is_at_event_; }
  /// Delivers the current event, or records the current gap. Returns true for a CLR event.
  bool deliver();

 protected:
  virtual bool deliver_event(Nanos unbroken_since) = 0;

  /// `file` names the stream in a warning.
  void wait_at_event(Nanos time, const std::string& file);
  void wait_at_gap(Nanos begin, Nanos end);
  [[nodiscard]] Nanos last_event() const { return last_event_; }
  [[nodiscard]] Sink& sink() const { return sink_; }

 private:
  std::shared_ptr<TraceState> trace_;
  Sink& sink_;
  bool is_at_event_ = false;
  Nanos time_ = 0;
  Nanos gap_end_ = 0;
  Nanos last_event_ = 0;
};

using Lanes = std::vector<std::unique_ptr<Lane>>;

}  // namespace clrtap::recording
