#include "daemon/installation.hpp"

#include <unistd.h>

#include <cstdlib>

namespace clrtap {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> bridge_directory() {
  constexpr std::string_view relative = CLRTAP_BRIDGE_DIRECTORY;
  if (relative.empty()) {
    return std::nullopt;  // This system's LTTng-UST is the version that .NET links to.
  }
  fs::path directory = fs::canonical("/proc/self/exe").parent_path().parent_path() / relative;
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

}  // namespace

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

std::vector<clr::Variable> app_environment(const config::Config& config) {
  return clr::app_environment(
      {.bridge_directory = bridge_directory(), .lttng_home = private_lttng_home(config)});
}

}  // namespace clrtap
