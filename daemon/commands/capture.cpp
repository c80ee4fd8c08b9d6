#include <fmt/core.h>

#include "base/text.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon_config/config.hpp"
#include "incidents/capture_socket.hpp"

namespace clrtap::commands {

int capture(const std::filesystem::path& config_file, const std::string& target) {
  const std::filesystem::path state = config::load(config_file).state_dir;
  auto folder = incidents::request_capture(state, target);
  // An ordinary user's default state folder is their own. If no daemon runs there, try the system's
  // daemon.
  if (!folder && state == config::load({}).state_dir) {
    folder = incidents::request_capture(config::system_state_dir, target);
  }
  if (!folder) {
    throw std::runtime_error{"no clrtap is running with the state folder " + state.string()};
  }
  fmt::print("{}\n", printable(*folder));
  return 0;
}

}  // namespace clrtap::commands
