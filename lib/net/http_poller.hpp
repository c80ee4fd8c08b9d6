#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/endpoint.hpp"
#include "base/event_loop.hpp"

namespace clrtap {

/// Repeats one GET, whose reply may have 1 KiB at most, for as long as this object lives.
class HttpPoller {
 public:
  struct Target {
    Endpoint server;
    std::string path;
    Nanos timeout = 0;
    Nanos interval = 0;
  };
  /// Takes the body of a reply with status 200, or else nothing and the cause.
  using Handler = std::function<void(const std::optional<std::string>& body, std::string cause)>;

  HttpPoller(EventLoop& loop, Target target, Handler handler);
  HttpPoller(const HttpPoller&) = delete;
  HttpPoller& operator=(const HttpPoller&) = delete;
  ~HttpPoller();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace clrtap
