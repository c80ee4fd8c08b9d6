#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sources/lttng/control/recipe.hpp"
#include "sources/lttng/control/sizes.hpp"

/// Commands to the session daemon. Each can block for ever, and the library has one global socket,
/// so they all run on one WorkerThread. Failures throw std::runtime_error.
namespace clrtap::lttng::control {

constexpr const char* system_socket_directory = "/var/run/lttng";

/// Where the session daemon that these commands reach has its sockets: the system's for root and
/// for the tracing group, and otherwise the user's own. This one does not block.
std::filesystem::path socket_directory();

struct SessionState {
  std::string name;
  bool active = false;
};

/// The sessions that this user may control, or nothing if no session daemon is there.
std::optional<std::vector<SessionState>> list_sessions();

struct Channel {
  Sizes sizes;
  std::vector<std::string> tracepoints;
};

/// One of clrtap's sessions as it is now. Nothing if its channel or an event has been disabled.
std::optional<Channel> intact_channel(const std::string& session);

struct EventRule {
  std::string session;
  std::string channel;
  std::string pattern;
};

/// The enabled rules of any session that take in one of the runtime's tracepoints, whatever their
/// filters say.
std::vector<EventRule> rules_enabling(const std::string& session, const char* tracepoint);

/// Creates a live session and starts it. When this returns, every registered app records into it.
void start_session(const std::string& name, const Recipe& recipe, const Sizes& sizes);

/// LTTng before 2.15 keeps all the buffers of a session with a stalled one for ever, waiting for
/// that to drain. So remove such a session's folder at the relay, and pass `is_stalled`. It is then
/// cleared first, which makes the relay rename the folder; when that fails the relay hangs up, and
/// on that the consumer daemon lets go of every stream.
void destroy_session(const std::string& name, bool is_stalled);
void destroy_sessions_starting_with(const std::string& prefix, const std::string& stalled);

/// Whether something accepts connections there.
bool is_listening(const Endpoint& endpoint);

}  // namespace clrtap::lttng::control
