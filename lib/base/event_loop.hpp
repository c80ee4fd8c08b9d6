#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/time.hpp"

namespace boost::asio {
class io_context;
}

namespace clrtap {

/// The event loop of the one thread that reads, counts and exports. This wrapper keeps Asio out of
/// other headers.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  boost::asio::io_context& context();
  /// Runs `task` on the loop. Any thread may call it.
  void post(std::function<void()> task);
  /// Runs `task` repeatedly, starting at once. The task returns the delay until its next run, or
  /// `never` to stop.
  void repeat(std::function<Nanos()> task);
  void on_signals(const std::vector<int>& signals, std::function<void(int)> handler);
  void run();
  /// Runs until `done` returns true or `limit` has passed.
  void run_until(const std::function<bool()>& done, Nanos limit);
  void stop();

 private:
  std::unique_ptr<boost::asio::io_context> context_;
};

}  // namespace clrtap
