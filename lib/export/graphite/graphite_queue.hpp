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

  /// Past `byte_limit` the oldest batches go, but never the newest. Those not yet written on the
  /// current connection are counted as dropped.
  void push(Batch batch, std::size_t byte_limit);

  /// The oldest batch that the current connection has not carried, or null.
  [[nodiscard]] Batch next() const;
  void mark_written(const Batch& batch);
  /// Stands for all that has been written so far.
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
  std::size_t written_ = 0;    // At the front.
  std::uint64_t removed_ = 0;  // Batches that have left the queue.
  std::size_t bytes_ = 0;
};

}  // namespace clrtap::exporters
