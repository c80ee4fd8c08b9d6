#include "daemon/service/installation.hpp"

#include <unistd.h>

#include <cstdlib>

#include "sources/eventpipe/socket_path.hpp"

namespace clrtap {
namespace {

namespace fs = std::filesystem;

fs::path installed_prefix() { return fs::canonical("/proc/self/exe").parent_path().parent_path(); }

std::optional<fs::path> if_present(const fs::path& path) {
  std::error_code denied;
  return fs::exists(path, denied) ? std::optional{path} : std::nullopt;
}

std::optional<fs::path> bridge_directory() {
  constexpr std::string_view relative = CLRTAP_BRIDGE_DIRECTORY;
  if (relative.empty()) {
    return std::nullopt;  // This system's LTTng-UST is the version that .NET links to.
  }
  fs::path directory = installed_prefix() / relative;
  if (!fs::exists(directory / "liblttng-ust.so.0")) {
    throw std::runtime_error{"the bridge is missing from " + directory.string() +
                             ", and without it .NET emits nothing"};
  }
  if (directory.string().find_first_of(":;$") != std::string::npos) {
    throw std::runtime_error{"LD_LIBRARY_PATH cannot hold the bridge's folder, " +
                             directory.string()};
  }
  return directory;
}

/// The state folders of the daemons that may watch an app. Unless one has been named, that is the
/// user's own and the machine's, just as LTTng offers the app to both session daemons.
std::vector<fs::path> daemon_folders(const config::Config& config) {
  const fs::path machines = config::system_state_dir;
  const bool is_named =
      std::getenv("CLRTAP_STATE_DIR") != nullptr || config.state_dir != config::load({}).state_dir;
  if (is_named || config.state_dir == machines) {
    return {config.state_dir};
  }
  return {config.state_dir, machines};
}

}  // namespace

fs::path installed_config() {
  const fs::path prefix = installed_prefix();
  return if_present((prefix == "/usr" ? "/" : prefix) / "etc/clrtap/clrtap.yaml").value_or("");
}

std::optional<fs::path> installed_app_environment() {
  return if_present(installed_prefix() / "share/clrtap/app.env");
}

std::optional<fs::path> private_lttng_home(const config::Config& config) {
  const char* home = std::getenv("HOME");
  std::error_code denied;
  const bool has_own_daemon =
      home != nullptr && fs::exists(fs::path{home} / ".lttng/client-lttng-sessiond", denied);
  if (::getuid() == 0 || std::getenv("LTTNG_HOME") != nullptr || has_own_daemon) {
    return std::nullopt;
  }
  return config.state_dir;
}

std::vector<clr::Variable> app_environment(const config::Config& config, bool diagnostics) {
  clr::EnvironmentOptions options{.bridge_directory = bridge_directory(),
                                  .lttng_home = private_lttng_home(config)};
  if (diagnostics) {
    for (const fs::path& folder : daemon_folders(config)) {
      options.diagnostics_sockets.push_back(eventpipe::socket_path(folder));
      eventpipe::secure_socket_folder(folder);
    }
  }
  return clr::app_environment(options);
}

}  // namespace clrtap
