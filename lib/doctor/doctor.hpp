#pragma once

#include <filesystem>
#include <optional>

#include "clr/environment.hpp"
#include "config/config.hpp"
#include "doctor/report.hpp"

namespace clrtap::doctor {

/// How things are meant to be.
struct Setup {
  config::Config config;
  /// Where the session daemon that clrtap uses has its sockets.
  std::filesystem::path socket_directory;
  std::vector<clr::Variable> app_environment;
  /// The same for a unit's EnvironmentFile=, if it is installed.
  std::optional<std::filesystem::path> environment_file;
};

/// No check waits longer than this for a program or a peer.
constexpr Nanos patience = 3 * second;

/// Versions, the session daemon and who may use it, the relay, and the sessions.
void check_lttng(const Setup& setup, Report& report);

/// The running clrtap, its state folder, and carbon. True if its processes can be asked for.
bool check_daemon(const Setup& setup, Report& report);

/// The process with this pid, or with zero every .NET process. Throws std::runtime_error if the pid
/// is not a .NET process's.
void check_processes(const Setup& setup, std::uint32_t pid, bool ask_daemon, Report& report);

}  // namespace clrtap::doctor
