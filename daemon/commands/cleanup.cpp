#include "daemon/commands/commands.hpp"
#include "daemon/service/pipeline.hpp"
#include "daemon/service/state_directory.hpp"

namespace clrtap::commands {

int cleanup(const std::filesystem::path& config_file) {
  const config::Config config = config::load(config_file);
  const StateDirectory state_directory{config};
  EventLoop loop;
  Pipeline pipeline{loop, config, {.save = [] {}}};
  const bool destroyed = pipeline.live_session().stop(true);
  std::filesystem::remove(state_directory.checkpoint());
  if (!destroyed) {
    throw std::runtime_error{"the session daemon does not answer, so the session may be left"};
  }
  return 0;
}

}  // namespace clrtap::commands
