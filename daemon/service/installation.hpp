#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "clr/environment.hpp"
#include "daemon_config/config.hpp"

namespace clrtap {

/// The service's files, as cmake/install_generated.cmake places them. A build folder has neither.
std::filesystem::path installed_config();
std::optional<std::filesystem::path> installed_app_environment();

/// Where an ordinary user's own session daemon has its sockets, if that is not LTTng's default.
/// The daemon and the apps must agree on it. Root's is always in one place.
std::optional<std::filesystem::path> private_lttng_home(const config::Config& config);

/// The environment for apps, with the bridge that was installed or built beside this program.
/// With `diagnostics`, it also points them at the daemon's socket, or throws if that is not safe.
std::vector<clr::Variable> app_environment(const config::Config& config, bool diagnostics = false);

}  // namespace clrtap
