#include <fmt/core.h>

#include "base/text.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon_config/config.hpp"
#include "net/web_security.hpp"

namespace clrtap::commands {

int check_config(const std::filesystem::path& config_file) {
  if (config_file.empty()) {
    throw config::Error{"the config file's name is empty"};
  }
  net::load_web_config(config::load(config_file).web.config_file);
  fmt::print("{} is valid\n", printable(config_file.string()));
  return 0;
}

}  // namespace clrtap::commands
