#pragma once

#include <filesystem>
#include <optional>

#include "clr/environment.hpp"
#include "daemon_config/config.hpp"
#include "doctor/report.hpp"
#include "inspect/census.hpp"
#include "net/http_access.hpp"
#include "sources/lttng/delivery/delivery_report.hpp"

namespace clrtap::doctor {

using inspect::proc_folder;
using inspect::Sighting;

/// How things are meant to be.
struct Setup {
  config::Config config;
  net::HttpAccess daemon;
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

/// The running clrtap, and carbon. Returns what clrtap knows of the apps, if it can be asked.
/// Turns on `setup.daemon.tls` if the daemon does not speak plain HTTP.
std::optional<lttng::DeliveryReport> check_daemon(Setup& setup, Report& report);

/// /dev/shm, the state folder, the CPUs, and the sizes in the config.
void check_room(const Setup& setup, const std::optional<lttng::DeliveryReport>& delivery,
                Report& report);

/// The process with this pid, or with zero every .NET process. Throws std::runtime_error if the pid
/// is not a .NET process's.
void check_processes(const Setup& setup, std::uint32_t pid,
                     const std::optional<lttng::DeliveryReport>& delivery, Report& report);

}  // namespace clrtap::doctor
