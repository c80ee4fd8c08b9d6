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

/// The intended set-up, with which the checks compare what they find.
struct Setup {
  config::Config config;
  net::HttpAccess daemon;
  /// Where the session daemon that clrtap uses has its sockets.
  std::filesystem::path socket_directory;
  std::vector<clr::Variable> app_environment;
  /// The installed file with those variables, for a unit's EnvironmentFile=.
  std::optional<std::filesystem::path> environment_file;
};

/// No check waits longer than this for a program or a peer.
constexpr Nanos patience = 3 * second;

/// Checks LTTng's version, the relay, the session daemon and who may use it, and the sessions.
void check_lttng(const Setup& setup, Report& report);

/// The running clrtap, and carbon. Returns what clrtap knows of the apps, if it can be asked.
/// Turns on `setup.daemon.tls` if the daemon does not speak plain HTTP.
std::optional<lttng::DeliveryReport> check_daemon(Setup& setup, Report& report);

/// Checks the space in /dev/shm and the state folder, the CPUs, and the sizes in the config.
void check_room(const Setup& setup, const std::optional<lttng::DeliveryReport>& delivery,
                Report& report);

/// Checks the process with this pid, or every .NET process if it is zero. Throws std::runtime_error
/// if the pid is not a .NET process's.
void check_processes(const Setup& setup, std::uint32_t pid,
                     const std::optional<lttng::DeliveryReport>& delivery, Report& report);

}  // namespace clrtap::doctor
