#include "base/worker_thread.hpp"

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
#include <utility>

namespace clrtap {

struct WorkerThread::Shared {
  std::mutex mutex;
  std::condition_variable changed;
  EventLoop* loop = nullptr;  // Null once the owner has gone.
  std::function<void()> job;
  Done done;

  void serve(const std::shared_ptr<Shared>& self) {
    // Block all signals: one delivered to this thread would interrupt the job's system calls.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);

    std::unique_lock lock{mutex};
    for (;;) {
      changed.wait(lock, [this] { return loop == nullptr || job; });
      if (loop == nullptr) {
        return;
      }
      const auto current = std::exchange(job, {});
      lock.unlock();
      std::string error;
      try {
        current();
      } catch (const std::exception& failure) {
        error = failure.what();
      }
      lock.lock();
      if (loop != nullptr) {
        loop->post([self, error, finish = std::move(done)] {
          if (self->loop != nullptr) {
            finish(error);
          }
        });
      }
    }
  }
};

WorkerThread::WorkerThread(EventLoop& loop) : shared_{std::make_shared<Shared>()} {
  shared_->loop = &loop;
  std::thread{[shared = shared_] { shared->serve(shared); }}.detach();
}

WorkerThread::~WorkerThread() {
  const std::scoped_lock lock{shared_->mutex};
  shared_->loop = nullptr;
  shared_->changed.notify_one();
}

void WorkerThread::run(std::function<void()> job, Done done) {
  busy_since_ = monotonic_now();
  const std::scoped_lock lock{shared_->mutex};
  shared_->job = std::move(job);
  shared_->done = [this, finish = std::move(done)](const std::string& error) {
    busy_since_ = never;
    finish(error);
  };
  shared_->changed.notify_one();
}

}  // namespace clrtap
