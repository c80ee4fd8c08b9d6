#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/time.hpp"

namespace boost::asio {
class io_context;
}

namespace clrtap {

/// The one thread that reads, counts and exports. It keeps Asio out of other headers.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  boost::asio::io_context& context();
  /// Runs `task` on the loop. Any thread may call it.
  void post(std::function<void()> task);
  /// Runs `task` now, and again after each span that it returns, until that is `never`.
  void repeat(std::function<Nanos()> task);
  void on_signals(const std::vector<int>& signals, std::function<void(int)> handler);
  void run();
  /// Runs until `done` says so, or for `limit` at most.
  void run_until(const std::function<bool()>& done, Nanos limit);
  void stop();

 private:
  std::unique_ptr<boost::asio::io_context> context_;
};

}  // namespace clrtap
