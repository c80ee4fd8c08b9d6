#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "base/event_loop.hpp"

namespace clrtap {

/// Runs jobs that are usually quick but may hang, such as a read from an app's file system.
///
/// One WorkerThread runs the jobs in order. When every thread has been on its job for 20 ms, the
/// pool starts another, so a job that hangs delays the rest only briefly. A job must own all the
/// data that it uses, because it may outlive the pool.
class WorkerPool {
 public:
  /// When this many threads are stuck, further jobs wait until one of them returns.
  static constexpr std::size_t max_threads = 256;

  explicit WorkerPool(EventLoop& loop);

  /// Queues `job`. `done` is called on the event loop with the job's result, or with a default
  /// value if the job threw, but never after the pool is destroyed. `subject` identifies what the
  /// job is about, such as a pid.
  template <class Job, class Done>
  void run(std::uint64_t subject, Job job, Done done) {
    const auto result = std::make_shared<std::invoke_result_t<Job>>();
    enqueue(
        subject, [result, work = std::move(job)] { *result = work(); },
        [result, finish = std::move(done)] { finish(std::move(*result)); });
  }
  /// Whether a job about `subject` is queued or running. Check this before run(), so that one
  /// subject that hangs cannot take all the threads.
  [[nodiscard]] bool is_busy_with(std::uint64_t subject) const;

 private:
  void enqueue(std::uint64_t subject, std::function<void()> job, std::function<void()> done);

  class Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace clrtap
