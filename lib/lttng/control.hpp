#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lttng/recipe.hpp"

/// Commands to the session daemon. Each can block for ever, and the library has one global socket,
/// so they all run on one ControlThread. Failures throw std::runtime_error.
namespace clrtap::lttng::control {

struct SessionState {
  std::string name;
  bool active = false;
};

/// The sessions that this user may control, or nothing if no session daemon is there.
std::optional<std::vector<SessionState>> list_sessions();

/// Creates a live session and starts it. When this returns, every registered app records into it.
void start_session(const std::string& name, const Recipe& recipe);

/// Waits only briefly for the data to reach the relay: with a stalled buffer it never would.
void destroy_session(const std::string& name);

/// Call this before destroying a session with a stalled buffer, once its folder at the relay has
/// been removed. LTTng before 2.15 would otherwise keep all its buffers for ever, waiting for that
/// one to drain. Clearing a session makes the relay rename its folder; when that fails the relay
/// hangs up, and on that the consumer daemon lets go of every stream.
void release_stalled_session(const std::string& name);

void destroy_sessions_starting_with(const std::string& prefix);

/// Whether something accepts connections there.
bool is_listening(const Endpoint& endpoint);

}  // namespace clrtap::lttng::control
