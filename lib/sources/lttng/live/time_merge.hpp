#pragma once

#include <vector>

#include "clr/event.hpp"

namespace clrtap::lttng {

/// Puts the ordered events of one trace's streams, a lane for each, into time order. An event waits
/// until every lane is known to have nothing earlier, or has been waived.
class TimeMerge {
 public:
  /// A lane with this many waiting is not read further until the others catch up.
  static constexpr std::size_t lane_limit = 8192;
  /// With this many waiting in all, the slowest lanes are no longer waited for.
  static constexpr std::size_t total_limit = std::size_t{512} * 1024;

  std::size_t add_lane();
  [[nodiscard]] std::size_t lane_count() const { return lanes_.size(); }

  /// A lane's events must come in time order.
  void push(std::size_t lane, const clr::Event& event) { lanes_[lane].events.push_back(event); }
  /// The lane has no more events before `time`.
  void advance(std::size_t lane, Nanos time);
  /// A waived lane is not waited for, and counts as a gap for as long as others pass it.
  void waive(std::size_t lane, bool waived) { lanes_[lane].waived = waived; }
  /// The lane has ended, and has lost nothing.
  void close(std::size_t lane) { lanes_[lane].closed = true; }
  /// Events may be missing between these times, so none are to be paired across them.
  void note_gap(Nanos from, Nanos to);

  /// Delivers every event that need wait no longer, and returns the time up to which that is.
  Nanos release(clr::EventSink& sink);
  /// Delivers all that waits, as no more will come. None is later than `last`.
  void flush(clr::EventSink& sink, Nanos last);

  /// False once every lane is waived or closed.
  [[nodiscard]] bool is_waiting_for_a_lane() const;
  [[nodiscard]] Nanos complete_until(std::size_t lane) const { return lanes_[lane].complete_until; }
  [[nodiscard]] bool has_room(std::size_t lane) const {
    return lanes_[lane].events.size() < lane_limit;
  }
  [[nodiscard]] Nanos newest() const;
  [[nodiscard]] Nanos unbroken_since() const { return unbroken_since_; }
  void persist(Archive& archive);

 private:
  struct Lane {
    std::vector<clr::Event> events;
    std::size_t next = 0;
    Nanos complete_until = 0;
    bool waived = false;
    bool closed = false;
    void persist(Archive& archive);
  };

  Nanos release_until(Nanos limit, clr::EventSink& sink);
  void reach(Nanos time);

  std::vector<Lane> lanes_;
  std::vector<Lane*> heap_;
  Nanos gap_from_ = never;  // Gaps that delivery has not reached yet, as one span.
  Nanos gap_to_ = 0;
  Nanos unbroken_since_ = 0;
};

}  // namespace clrtap::lttng
