#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lttng/recipe.hpp"

/// Commands to the session daemon. Each can block for ever, and the library has one global socket,
/// so they all run on one WorkerThread. Failures throw std::runtime_error.
namespace clrtap::lttng::control {

struct SessionState {
  std::string name;
  bool active = false;
};

/// The sessions that this user may control, or nothing if no session daemon is there.
std::optional<std::vector<SessionState>> list_sessions();

/// Whether the channel and all its events are still enabled.
bool is_intact(const std::string& name);

/// Creates a live session and starts it. When this returns, every registered app records into it.
void start_session(const std::string& name, const Recipe& recipe);

/// LTTng before 2.15 keeps all the buffers of a session with a stalled one for ever, waiting for
/// that to drain. So remove such a session's folder at the relay, and pass `is_stalled`. It is then
/// cleared first, which makes the relay rename the folder; when that fails the relay hangs up, and
/// on that the consumer daemon lets go of every stream.
void destroy_session(const std::string& name, bool is_stalled);
void destroy_sessions_starting_with(const std::string& prefix, const std::string& stalled);

/// Whether something accepts connections there.
bool is_listening(const Endpoint& endpoint);

}  // namespace clrtap::lttng::control
