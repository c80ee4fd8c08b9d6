#pragma once

#include "recording/opened_trace.hpp"

namespace clrtap::recording {

/// One stream, which waits at its next event or gap until all that is earlier has been delivered.
class Lane {
 public:
  Lane(OpenedTrace& trace, babeltrace::Stream& stream, Replay& replay)
      : trace_{trace}, stream_{stream}, replay_{replay}, name_{trace.name} {}

  /// False at the end of the stream, or of what can be read of it.
  bool advance();
  [[nodiscard]] Nanos time() const { return time_; }
  [[nodiscard]] bool is_at_event() const { return event_ != nullptr; }
  /// Returns whether that was an event of the CLR.
  bool deliver();

 private:
  /// Each returns whether the lane now waits.
  bool take(const bt_message* message);
  bool take_event(const bt_message* message);
  bool take_discarded_events(const bt_message* message);
  bool take_discarded_packets(const bt_message* message);
  bool wait_at_gap(Nanos begin, Nanos end);

  /// Returns whether the stream is worth reading.
  bool begin(const bt_stream* stream);

  OpenedTrace& trace_;
  babeltrace::Stream& stream_;
  Replay& replay_;
  std::string name_;
  const bt_stream_class* class_ = nullptr;
  StreamDecoder* decoder_ = nullptr;
  const bt_event* event_ = nullptr;  // Null at a gap.
  Nanos time_ = 0;
  Nanos gap_end_ = 0;
  Nanos last_event_ = 0;
  Nanos packet_begin_ = 0;
  bool is_cut_ = false;
  bool has_ended_ = false;
};

}  // namespace clrtap::recording
