#include "base/worker_pool.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <set>
#include <system_error>
#include <utility>

#include "base/log.hpp"
#include "base/worker_thread.hpp"

namespace clrtap {

class WorkerPool::Queue : public std::enable_shared_from_this<Queue> {
 public:
  struct Entry {
    std::uint64_t subject;
    std::function<void()> job;
    std::function<void()> done;
  };

  explicit Queue(EventLoop& loop) : loop_{loop} {}

  void add(Entry entry) {
    subjects_.insert(entry.subject);
    waiting_.push_back(std::move(entry));
    dispatch();
    if (!waiting_.empty() && !std::exchange(is_watching_, true)) {
      loop_.repeat([weak = weak_from_this()] {
        const auto self = weak.lock();
        return self ? self->watch() : never;
      });
    }
  }

  [[nodiscard]] bool has(std::uint64_t subject) const { return subjects_.contains(subject); }

 private:
  static constexpr Nanos stuck_after = 20 * millisecond;

  Nanos watch() {
    dispatch();
    is_watching_ = !waiting_.empty();
    return is_watching_ ? stuck_after : never;
  }

  void dispatch() {
    while (!waiting_.empty()) {
      WorkerThread* thread = idle_thread();
      if (thread == nullptr) {
        return;
      }
      Entry entry = std::move(waiting_.front());
      waiting_.pop_front();
      thread->run(std::move(entry.job), [this, subject = entry.subject,
                                         done = std::move(entry.done)](const std::string& error) {
        if (!error.empty()) {
          log::error("{}", error);
        }
        subjects_.erase(subjects_.find(subject));
        dispatch();
        done();
      });
    }
    end_spare_threads();
  }

  WorkerThread* idle_thread() {
    const auto idle = std::ranges::find(threads_, false, &WorkerThread::busy);
    if (idle != threads_.end()) {
      return &*idle;
    }
    const auto is_stuck = [](const WorkerThread& one) { return one.busy_for() >= stuck_after; };
    if (threads_.size() >= max_threads || !std::ranges::all_of(threads_, is_stuck)) {
      return nullptr;
    }
    try {
      return &threads_.emplace_back(loop_);
    } catch (const std::system_error& error) {
      log::error("cannot start a thread: {}", error.what());
      return nullptr;
    }
  }

  /// One idle thread stays for the next job.
  void end_spare_threads() {
    std::size_t idle = 0;
    threads_.remove_if([&](const WorkerThread& one) { return !one.busy() && ++idle > 1; });
  }

  EventLoop& loop_;
  std::list<WorkerThread> threads_;
  std::deque<Entry> waiting_;
  std::multiset<std::uint64_t> subjects_;
  bool is_watching_ = false;
};

WorkerPool::WorkerPool(EventLoop& loop) : queue_{std::make_shared<Queue>(loop)} {}

void WorkerPool::enqueue(std::uint64_t subject, std::function<void()> job,
                         std::function<void()> done) {
  queue_->add({subject, std::move(job), std::move(done)});
}

bool WorkerPool::is_busy_with(std::uint64_t subject) const { return queue_->has(subject); }

}  // namespace clrtap
