#include "doctor/doctor.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <tuple>

#include "daemon/commands/commands.hpp"
#include "daemon/commands/daemon_access.hpp"
#include "daemon/service/installation.hpp"
#include "sources/lttng/control/control.hpp"

namespace clrtap::commands {
namespace {

/// Points this process, and the checks, at the session daemon that `run` uses with this config.
void find_session_daemon(doctor::Setup& setup) {
  if (const auto home = private_lttng_home(setup.config)) {
    ::setenv("LTTNG_HOME", home->c_str(), 1);
  }
  setup.socket_directory = setup.config.lttng.start_daemons
                               ? lttng::control::socket_directory()
                               : lttng::control::system_socket_directory;
  if (setup.socket_directory == lttng::control::system_socket_directory) {
    std::erase_if(setup.app_environment, [](const auto& one) { return one.name == "LTTNG_HOME"; });
  }
}

void examine(const std::filesystem::path& config_file, const std::string& address,
             std::uint32_t pid, doctor::Report& report) {
  doctor::Setup setup{.environment_file = installed_app_environment()};
  try {
    setup.config = config::load(config_file);
    setup.app_environment = app_environment(setup.config);
  } catch (const config::Error& error) {
    report.finding("bad-config", error.what(), "correct it; `clrtap check-config FILE` checks it");
    return;
  } catch (const std::runtime_error& error) {
    report.finding("no-bridge", error.what(), "install clrtap again, with its folder lib/clrtap");
    return;
  }
  setup.daemon = daemon_access(config_file, address);
  find_session_daemon(setup);
  check_lttng(setup, report);
  const auto delivery = check_daemon(setup, report);
  check_room(setup, delivery, report);
  check_processes(setup, pid, delivery, report);
}

}  // namespace

int doctor(const std::filesystem::path& config_file, const std::string& address,
           std::uint32_t pid) {
  // A daemon that hangs up in mid-request is a finding, and must not end the doctor.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  doctor::Report report;
  report.begin("This host, with " +
               (config_file.empty() ? "the default config" : config_file.string()));
  examine(config_file, address, pid, report);
  fmt::print("{}", report.text());
  return report.findings() == 0 ? 0 : 1;
}

}  // namespace clrtap::commands
