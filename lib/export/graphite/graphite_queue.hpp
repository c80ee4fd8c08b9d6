#pragma once

#include <deque>
#include <memory>
#include <string>

#include "base/health.hpp"

namespace clrtap::exporters {

/// Flushes on their way to one carbon. The protocol has no replies, and a write to a dead peer
/// succeeds, so a batch stays here until the connection that carried it has been confirmed. Lines
/// keep their own stamps, which makes writing them again harmless.
class GraphiteQueue {
 public:
  using Batch = std::shared_ptr<const std::string>;

  explicit GraphiteQueue(Health& health) : health_{health} {}

  /// Adds a batch. If the queue is then over `byte_limit`, the oldest batches are removed, but
  /// never the newest. Their points count as dropped unless the current connection has carried
  /// them.
  void push(Batch batch, std::size_t byte_limit);

  /// The oldest batch that the current connection has not carried, or null.
  [[nodiscard]] Batch next() const;
  /// Returns the number of points in `batch`, or zero if it was dropped while it was being written.
  std::uint64_t mark_written(const Batch& batch);
  /// The position after the last batch that has been written, to pass to confirm() later.
  [[nodiscard]] std::uint64_t mark() const { return removed_ + written_; }
  /// The peer has read all that was written before `mark` was taken.
  void confirm(std::uint64_t mark);
  /// The connection has failed, so all that it carried must be written again.
  void rewind() { written_ = 0; }

  [[nodiscard]] std::uint64_t unwritten_points() const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  struct Entry {
    Batch batch;
    std::uint64_t points;
  };
  void pop();

  Health& health_;
  std::deque<Entry> entries_;
  std::size_t written_ = 0;    // Batches at the front that have been written.
  std::uint64_t removed_ = 0;  // Batches that have left the queue.
  std::size_t bytes_ = 0;
};

}  // namespace clrtap::exporters
