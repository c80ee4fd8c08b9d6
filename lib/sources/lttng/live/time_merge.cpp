#include "sources/lttng/live/time_merge.hpp"

#include <algorithm>

#include "base/archive.hpp"

namespace clrtap::lttng {

std::size_t TimeMerge::add_lane() {
  lanes_.emplace_back();
  return lanes_.size() - 1;
}

void TimeMerge::advance(std::size_t lane, Nanos time) {
  lanes_[lane].complete_until = std::max(lanes_[lane].complete_until, time);
}

void TimeMerge::note_gap(Nanos from, Nanos to) {
  gap_from_ = std::min(gap_from_, from);
  gap_to_ = std::max(gap_to_, to);
}

void TimeMerge::reach(Nanos time) {
  if (gap_from_ < time) {
    unbroken_since_ = std::max(unbroken_since_, gap_to_);
    gap_from_ = never;
  }
}

Nanos TimeMerge::newest() const {
  Nanos newest = 0;
  for (const Lane& lane : lanes_) {
    newest = std::max(newest, lane.complete_until);
  }
  return newest;
}

Nanos TimeMerge::release(clr::EventSink& sink) {
  Nanos limit = newest();
  std::size_t waiting = 0;
  for (const Lane& lane : lanes_) {
    waiting += lane.events.size();
    if (!lane.waived && !lane.closed) {
      limit = std::min(limit, lane.complete_until);
    }
  }
  return release_until(waiting < total_limit ? limit : newest(), sink);
}

void TimeMerge::flush(clr::EventSink& sink, Nanos last) {
  release_until(std::min(newest(), last), sink);
}

bool TimeMerge::is_waiting_for_a_lane() const {
  return std::ranges::any_of(lanes_, [](const Lane& lane) { return !lane.waived && !lane.closed; });
}

Nanos TimeMerge::release_until(Nanos limit, clr::EventSink& sink) {
  const auto is_due = [limit](const Lane& lane) {
    return lane.next < lane.events.size() && lane.events[lane.next].origin.time <= limit;
  };
  // Ties go to the first lane, so that the order does not depend on how the streams were read.
  const auto later = [](const Lane* left, const Lane* right) {
    return std::pair{left->events[left->next].origin.time, left} >
           std::pair{right->events[right->next].origin.time, right};
  };

  heap_.clear();
  for (Lane& lane : lanes_) {
    if (!lane.closed && lane.complete_until < limit) {
      note_gap(lane.complete_until, limit);
    }
    if (is_due(lane)) {
      heap_.push_back(&lane);
    }
  }
  std::ranges::make_heap(heap_, later);
  while (!heap_.empty()) {
    std::ranges::pop_heap(heap_, later);
    Lane& lane = *heap_.back();
    heap_.pop_back();
    do {
      clr::Event& event = lane.events[lane.next++];
      reach(event.origin.time);
      event.origin.unbroken_since = unbroken_since_;
      sink.on_event(event);
    } while (is_due(lane) && (heap_.empty() || later(heap_.front(), &lane)));
    if (is_due(lane)) {
      heap_.push_back(&lane);
      std::ranges::push_heap(heap_, later);
    }
  }
  reach(limit);

  for (Lane& lane : lanes_) {
    if (lane.next > 0) {
      lane.events.erase(lane.events.begin(),
                        lane.events.begin() + static_cast<std::ptrdiff_t>(lane.next));
      lane.next = 0;
    } else if (lane.events.empty() && lane.events.capacity() > 64) {
      lane.events.shrink_to_fit();  // The burst is over.
    }
  }
  return limit;
}

void TimeMerge::Lane::persist(Archive& archive) { archive.fields(1, events, complete_until); }

void TimeMerge::persist(Archive& archive) {
  archive.fields(1, lanes_, gap_from_, gap_to_, unbroken_since_);
}

}  // namespace clrtap::lttng
