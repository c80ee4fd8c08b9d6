#include "sources/lttng/live/time_merge.hpp"

#include <algorithm>

#include "base/archive.hpp"

namespace clrtap::lttng {

std::size_t TimeMerge::add_stream() {
  streams_.emplace_back();
  return streams_.size() - 1;
}

void TimeMerge::advance(std::size_t stream, Nanos time) {
  streams_[stream].complete_until = std::max(streams_[stream].complete_until, time);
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
  for (const Stream& stream : streams_) {
    newest = std::max(newest, stream.complete_until);
  }
  return newest;
}

Nanos TimeMerge::release(clr::EventSink& sink) {
  Nanos limit = newest();
  std::size_t waiting = 0;
  for (const Stream& stream : streams_) {
    waiting += stream.events.size();
    if (!stream.stalled && !stream.closed) {
      limit = std::min(limit, stream.complete_until);
    }
  }
  return release_until(waiting < max_queued ? limit : newest(), sink);
}

void TimeMerge::flush(clr::EventSink& sink, Nanos last) {
  release_until(std::min(newest(), last), sink);
}

bool TimeMerge::has_awaited_stream() const {
  return std::ranges::any_of(
      streams_, [](const Stream& stream) { return !stream.stalled && !stream.closed; });
}

Nanos TimeMerge::release_until(Nanos limit, clr::EventSink& sink) {
  const auto is_due = [limit](const Stream& stream) {
    return stream.next < stream.events.size() && stream.events[stream.next].origin.time <= limit;
  };
  // Ties go to the first stream, so that the order does not depend on how the streams were read.
  const auto later = [](const Stream* left, const Stream* right) {
    return std::pair{left->events[left->next].origin.time, left} >
           std::pair{right->events[right->next].origin.time, right};
  };

  heap_.clear();
  for (Stream& stream : streams_) {
    if (!stream.closed && stream.complete_until < limit) {
      note_gap(stream.complete_until, limit);
    }
    if (is_due(stream)) {
      heap_.push_back(&stream);
    }
  }
  std::ranges::make_heap(heap_, later);
  while (!heap_.empty()) {
    std::ranges::pop_heap(heap_, later);
    Stream& stream = *heap_.back();
    heap_.pop_back();
    do {
      clr::Event& event = stream.events[stream.next++];
      reach(event.origin.time);
      event.origin.unbroken_since = unbroken_since_;
      sink.on_event(event);
    } while (is_due(stream) && (heap_.empty() || later(heap_.front(), &stream)));
    if (is_due(stream)) {
      heap_.push_back(&stream);
      std::ranges::push_heap(heap_, later);
    }
  }
  reach(limit);

  for (Stream& stream : streams_) {
    if (stream.next > 0) {
      stream.events.erase(stream.events.begin(),
                          stream.events.begin() + static_cast<std::ptrdiff_t>(stream.next));
      stream.next = 0;
    } else if (stream.events.empty() && stream.events.capacity() > 64) {
      stream.events.shrink_to_fit();  // The burst is over.
    }
  }
  return limit;
}

void TimeMerge::Stream::persist(Archive& archive) { archive.fields(1, events, complete_until); }

void TimeMerge::persist(Archive& archive) {
  archive.fields(1, streams_, gap_from_, gap_to_, unbroken_since_);
}

}  // namespace clrtap::lttng
