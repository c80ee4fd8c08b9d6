#include <fmt/core.h>

#include "daemon/commands/commands.hpp"
#include "daemon/service/installation.hpp"

namespace clrtap::commands {

int env(const std::filesystem::path& config_file, bool diagnostics, clr::EnvironmentFormat format) {
  const auto variables = app_environment(config::load(config_file), diagnostics);
  fmt::print("{}", clr::format_environment(variables, format));
  return 0;
}

}  // namespace clrtap::commands
