#include <fmt/core.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "base/files.hpp"
#include "doctor/app.hpp"

namespace clrtap::doctor {
namespace {

namespace fs = std::filesystem;

constexpr const char* provider_name = "libcoreclrtraceptprovider.so";
constexpr const char* bridge_name = "liblttng-ust.so.0";

bool is_there(const fs::path& path) { return ::access(path.c_str(), F_OK) == 0; }

bool has_loaded_lttng(const App& app) {
  return !app.library(provider_name).empty() && !app.library("liblttng-ust.so").empty();
}

/// Where the provider would be. Empty if the runtime is not a library of its own.
fs::path provider_of(const App& app) {
  const fs::path runtime = app.library("libcoreclr.so");
  return runtime.empty() ? runtime : runtime.parent_path() / provider_name;
}

/// Where the app's loader finds the bridge, or an empty path.
fs::path find_bridge(const App& app) {
  std::istringstream folders{app.variable("LD_LIBRARY_PATH")};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (is_there(app.file(fs::path{folder} / bridge_name))) {
      return fs::path{folder} / bridge_name;
    }
  }
  return {};
}

void explain_bridge(const App& app, const Setup& setup, const std::string& folder, Report& report) {
  const fs::path bridge = find_bridge(app);
  // A container may have the bridge in another place than this program does.
  const bool is_listed = app.variable("LD_LIBRARY_PATH").find("lib/clrtap") != std::string::npos;
  if (app.is_privileged()) {
    report.finding("loader-restricted",
                   "its program is setuid or has file capabilities, so LD_LIBRARY_PATH is ignored",
                   fmt::format("setcap -r {}  # and give its unit AmbientCapabilities= instead",
                               shell_word(app.description().executable)));
  } else if (bridge.empty() && is_listed) {
    report.finding("bridge-hidden", "the bridge's folder is in LD_LIBRARY_PATH, but is not there",
                   fmt::format("mount {} in its container, read-only", shell_word(folder)));
  } else if (bridge.empty()) {
    report.finding("bridge-not-on-path",
                   "LD_LIBRARY_PATH lacks " + folder + ", so the runtime cannot load LTTng",
                   app.how_to_opt_in(setup));
  } else {
    report.finding("bridge-not-loadable",
                   "the bridge did not load: the app's user may not read it, or the C library is "
                   "too old where the app runs",
                   fmt::format("as that user and in that place, ldd {} shows which",
                               shell_word(bridge.string())));
  }
}

}  // namespace

bool check_runtime(const App& app, Report& report) {
  if (has_loaded_lttng(app)) {
    return true;
  }
  const std::string provider = app.read_library(provider_of(app));
  if (provider.empty()) {
    report.finding(
        "no-provider",
        fmt::format("its runtime has no {}, as in a single-file or native app", provider_name),
        "publish it without PublishSingleFile and PublishAot, on a runtime that has it");
    return false;
  }
  if (provider.find("liblttng-ust.so.") == std::string::npos) {
    report.finding("provider-unlinked", "its runtime's provider is not linked to LTTng",
                   fmt::format("patchelf --add-needed {} {}  # and start it again", bridge_name,
                               shell_word(provider_of(app).string())));
    return false;
  }
  return true;
}

bool check_libraries(const App& app, const Setup& setup, Report& report) {
  if (has_loaded_lttng(app)) {
    return true;
  }
  const std::string provider = app.read_library(provider_of(app));
  const auto bridge =
      std::ranges::find(setup.app_environment, "LD_LIBRARY_PATH", &clr::Variable::name);
  if (app.setting("LTTng") == "0") {
    report.finding("lttng-turned-off", "DOTNET_LTTng=0 keeps the runtime from loading LTTng",
                   "start it again without that variable");
  } else if (provider.find(bridge_name) != std::string::npos &&
             bridge != setup.app_environment.end()) {
    explain_bridge(app, setup, bridge->value, report);
  } else {
    report.finding("provider-not-loadable", "its runtime's provider did not load",
                   fmt::format("install the library that ldd {} does not find",
                               shell_word(provider_of(app).string())));
  }
  return false;
}

bool check_sockets(const App& app, const Setup& setup, Report& report) {
  // The socket's name ends in the version of the protocol, which the library has as text.
  const std::string newer = app.library("liblttng-ust.so.1");
  std::string protocol;
  if (!RE2::PartialMatch(app.read_library(newer.empty() ? app.library(bridge_name) : newer),
                         RE2{R"(lttng-ust-sock-(\d+))", RE2::Latin1}, &protocol)) {
    report.unchecked("whether it reaches the session daemon: its liblttng-ust cannot be read");
    return true;
  }
  const fs::path& folder = setup.socket_directory;
  const std::string socket = "lttng-ust-sock-" + protocol;
  if (!is_there(folder / "client-lttng-sessiond")) {
    return false;  // The host's own checks say so.
  }
  if (!is_there(folder / socket)) {
    report.finding("lttng-mismatch",
                   "its liblttng-ust speaks protocol " + protocol + ", and the session daemon not",
                   "give it the liblttng-ust of the same release as this host's lttng-tools");
    return false;
  }
  // /var/run is mostly a link to /run, which from here would lead out of the app's root.
  std::error_code absent;
  const bool through_link =
      folder == "/var/run/lttng" && fs::is_symlink(app.file("/var/run"), absent);
  if (!is_at(pin_file(folder / socket),
             app.file((through_link ? "/run/lttng" : folder) / socket))) {
    report.finding(
        "socket-hidden", "the session daemon's socket is not there for it",
        fmt::format("mount the folder {} in its container", shell_word(folder.string())));
    return false;
  }
  return true;
}

}  // namespace clrtap::doctor
