#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/event_loop.hpp"

namespace clrtap {

/// Runs one blocking job at a time off the event loop. The destructor abandons a job that is still
/// running, so a job must own all the data that it uses.
class WorkerThread {
 public:
  /// Receives the message of the job's exception, or empty text if the job succeeded.
  using Done = std::function<void(const std::string& error)>;

  explicit WorkerThread(EventLoop& loop);
  ~WorkerThread();

  /// `done` runs on the event loop. The thread must not be busy.
  void run(std::function<void()> job, Done done);
  [[nodiscard]] bool busy() const { return busy_since_ != never; }
  /// When the current job started, or `never` if the thread is idle.
  [[nodiscard]] Nanos busy_since() const { return busy_since_; }
  [[nodiscard]] Nanos busy_for() const { return elapsed(busy_since_, monotonic_now()); }

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  Nanos busy_since_ = never;
};

}  // namespace clrtap
