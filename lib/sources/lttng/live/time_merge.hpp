#pragma once

#include <vector>

#include "clr/event.hpp"

namespace clrtap::lttng {

/// Merges the events of one trace's streams into time order. An event is queued until every stream
/// is known to have nothing earlier, or has stalled or closed.
class TimeMerge {
 public:
  /// A stream with this many queued events is not read further until the others catch up.
  static constexpr std::size_t max_queued_per_stream = 8192;
  /// With this many queued events in all, the slowest streams are no longer waited for.
  static constexpr std::size_t max_queued = std::size_t{512} * 1024;

  std::size_t add_stream();
  [[nodiscard]] std::size_t stream_count() const { return streams_.size(); }

  /// A stream's events must come in time order.
  void push(std::size_t stream, const clr::Event& event) {
    streams_[stream].events.push_back(event);
  }
  /// The stream has no more events before `time`.
  void advance(std::size_t stream, Nanos time);
  /// A stalled stream is not waited for, and counts as a gap for as long as others pass it.
  void set_stalled(std::size_t stream, bool stalled) { streams_[stream].stalled = stalled; }
  /// The stream has ended, and has lost nothing.
  void close(std::size_t stream) { streams_[stream].closed = true; }
  /// Events may be missing between these times, so none are to be paired across them.
  void note_gap(Nanos from, Nanos to);

  /// Delivers every event that need wait no longer, and returns the time that delivery has reached.
  Nanos release(clr::EventSink& sink);
  /// Delivers the queued events up to `last`, without waiting for any stream.
  void flush(clr::EventSink& sink, Nanos last);

  /// False once every stream is stalled or closed.
  [[nodiscard]] bool has_awaited_stream() const;
  [[nodiscard]] Nanos complete_until(std::size_t stream) const {
    return streams_[stream].complete_until;
  }
  [[nodiscard]] bool has_room(std::size_t stream) const {
    return streams_[stream].events.size() < max_queued_per_stream;
  }
  [[nodiscard]] Nanos newest() const;
  [[nodiscard]] Nanos unbroken_since() const { return unbroken_since_; }
  void persist(Archive& archive);

 private:
  struct Stream {
    std::vector<clr::Event> events;
    std::size_t next = 0;
    Nanos complete_until = 0;
    bool stalled = false;
    bool closed = false;
    void persist(Archive& archive);
  };

  Nanos release_until(Nanos limit, clr::EventSink& sink);
  /// Moves unbroken_since_ past the pending gap, if that gap began before `time`.
  void reach(Nanos time);

  std::vector<Stream> streams_;
  std::vector<Stream*> heap_;
  Nanos gap_from_ = never;  // Gaps that delivery has not reached yet, as one span.
  Nanos gap_to_ = 0;
  Nanos unbroken_since_ = 0;
};

}  // namespace clrtap::lttng
