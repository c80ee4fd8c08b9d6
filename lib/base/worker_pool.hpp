#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "base/event_loop.hpp"

namespace clrtap {

/// Runs jobs that are usually quick but may hang, such as a read from an app's file system.
///
/// One WorkerThread takes them in turn. When every thread is stuck the pool starts another, so a
/// job that hangs delays the rest only briefly. A job must own all that it touches.
class WorkerPool {
 public:
  /// With this many stuck, further jobs wait until one of those returns.
  static constexpr std::size_t max_threads = 256;

  explicit WorkerPool(EventLoop& loop);

  /// `done` gets the job's result on the event loop, or a default one if the job threw. It is never
  /// called once the pool has ended. `subject` is what the job is about, such as a pid.
  template <class Job, class Done>
  void run(std::uint64_t subject, Job job, Done done) {
    const auto result = std::make_shared<std::invoke_result_t<Job>>();
    enqueue(
        subject, [result, work = std::move(job)] { *result = work(); },
        [result, finish = std::move(done)] { finish(std::move(*result)); });
  }
  /// Whether a job about `subject` waits or runs. Asking first keeps one subject that hangs from
  /// taking all the threads.
  [[nodiscard]] bool is_busy_with(std::uint64_t subject) const;

 private:
  void enqueue(std::uint64_t subject, std::function<void()> job, std::function<void()> done);

  class Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace clrtap
