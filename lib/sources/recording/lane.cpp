#include "sources/recording/lane.hpp"

#include <algorithm>

namespace clrtap::recording {

bool Lane::deliver() {
  if (is_at_event_) {
    return deliver_event(trace_->unbroken_since);
  }
  trace_->unbroken_since = std::max(trace_->unbroken_since, gap_end_);
  return false;
}

void Lane::wait_at_event(Nanos time, const std::string& file) {
  if (time < last_event_) {
    sink_.note_damage("time runs backwards in " + file + "; rates and pauses may be wrong");
  }
  is_at_event_ = true;
  time_ = last_event_ = time;
}

void Lane::wait_at_gap(Nanos begin, Nanos end) {
  is_at_event_ = false;
  time_ = begin;
  gap_end_ = end;
}

}  // namespace clrtap::recording
