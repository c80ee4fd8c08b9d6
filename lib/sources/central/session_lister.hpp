#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/event_loop.hpp"
#include "sources/lttng/relay/settings.hpp"

namespace clrtap::central {

struct ListedSession {
  std::uint64_t id = 0;  // Later sessions have higher ones.
  std::string host;
  std::string name;
  Nanos live_timer = 0;
};

/// Asks the relay for its live sessions, once a second.
class SessionLister {
 public:
  /// Is called with no list when the relay does not answer.
  using Handler = std::function<void(const std::optional<std::vector<ListedSession>>&)>;

  SessionLister(EventLoop& loop, const lttng::Settings& settings, Handler handler);
  ~SessionLister();

 private:
  struct Connection;
  std::shared_ptr<Connection> connection_;
};

}  // namespace clrtap::central
