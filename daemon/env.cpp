#include <fmt/core.h>

#include "daemon/commands.hpp"
#include "daemon/installation.hpp"

namespace clrtap::commands {

int env(const std::filesystem::path& config_file, bool /*diagnostics*/,
        clr::EnvironmentFormat format) {
  fmt::print("{}", clr::format_environment(app_environment(config::load(config_file)), format));
  return 0;
}

}  // namespace clrtap::commands
