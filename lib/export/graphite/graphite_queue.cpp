#include "export/graphite/graphite_queue.hpp"

#include <algorithm>

namespace clrtap::exporters {

void GraphiteQueue::push(Batch batch, std::size_t byte_limit) {
  bytes_ += batch->size();
  const auto points = static_cast<std::uint64_t>(std::ranges::count(*batch, '\n'));
  entries_.push_back({std::move(batch), points});
  while (bytes_ > byte_limit && entries_.size() > 1) {
    if (written_ == 0) {
      health_.on_drop(Drop::graphite_queue_full, entries_.front().points);
    }
    pop();
  }
}

void GraphiteQueue::pop() {
  bytes_ -= entries_.front().batch->size();
  entries_.pop_front();
  ++removed_;
  written_ -= written_ > 0 ? 1 : 0;
}

GraphiteQueue::Batch GraphiteQueue::next() const {
  return written_ < entries_.size() ? entries_[written_].batch : nullptr;
}

std::uint64_t GraphiteQueue::mark_written(const Batch& batch) {
  return batch == next() ? entries_[written_++].points : 0;
}

void GraphiteQueue::confirm(std::uint64_t mark) {
  while (written_ > 0 && removed_ < mark) {
    pop();
  }
}

std::uint64_t GraphiteQueue::unwritten_points() const {
  std::uint64_t points = 0;
  for (std::size_t index = written_; index < entries_.size(); ++index) {
    points += entries_[index].points;
  }
  return points;
}

}  // namespace clrtap::exporters
