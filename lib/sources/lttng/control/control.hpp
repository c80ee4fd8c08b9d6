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
/// for the tracing group, and otherwise the user's own. This function never blocks.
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

/// The channel of one of clrtap's sessions. Nothing if the channel or an event has been disabled.
std::optional<Channel> intact_channel(const std::string& session);

struct EventRule {
  std::string session;
  std::string channel;
  std::string pattern;
};

/// The enabled rules of any session that match one of the runtime's tracepoints, whatever their
/// filters say.
std::vector<EventRule> rules_enabling(const std::string& session, const char* tracepoint);

/// Creates a live session and starts it. When this returns, every registered app records into it.
void start_session(const std::string& name, const Recipe& recipe, const Sizes& sizes);

/// Destroys a session. If one buffer has stalled, LTTng before 2.15 waits for ever for it to drain,
/// and keeps all the session's buffers. To free them, remove the session's folder at the relay and
/// pass `is_stalled`. The session is then cleared first, which makes the relay rename the folder.
/// The rename fails, the relay hangs up, and the consumer daemon releases every stream.
void destroy_session(const std::string& name, bool is_stalled);
void destroy_sessions_starting_with(const std::string& prefix, const std::string& stalled);

/// Whether something accepts connections there.
bool is_listening(const Endpoint& endpoint);

}  // namespace clrtap::lttng::control
