#pragma once

#include <deque>
#include <functional>
#include <list>

#include "base/child.hpp"
#include "base/files.hpp"
#include "incidents/job.hpp"

namespace clrtap::incidents {

/// Runs each job in a process of its own, so that no disk, command or library can hold up the
/// daemon. No method waits.
class JobQueue {
 public:
  using Done = std::function<void(const Result&)>;
  static constexpr std::size_t max_running = 4;
  static constexpr std::size_t max_waiting = 32;

  [[nodiscard]] bool is_full() const { return waiting_.size() >= max_waiting; }
  [[nodiscard]] bool is_idle() const { return waiting_.empty() && running_.empty(); }
  /// Queues a job. A later poll() starts it, and another calls `done`.
  void add(Job job, Done done) { waiting_.emplace_back(std::move(job), std::move(done)); }
  void poll();

 private:
  struct Running {
    Running(Job& job, Done on_done);
    [[nodiscard]] Result result(const std::string& failure) const;

    Done done;
    FileDescriptor output;
    Child child;
  };

  std::deque<std::pair<Job, Done>> waiting_;
  std::list<Running> running_;
};

}  // namespace clrtap::incidents
