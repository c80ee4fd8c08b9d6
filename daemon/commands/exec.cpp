#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "base/text.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/service/installation.hpp"

namespace clrtap::commands {

int exec(const std::filesystem::path& config_file, bool diagnostics,
         std::vector<std::string> command) {
  for (const clr::Variable& variable : app_environment(config::load(config_file), diagnostics)) {
    const char* name = variable.name.c_str();
    ::setenv(name, variable.value_over(std::getenv(name)).c_str(), 1);
  }
  const std::vector<char*> arguments = argument_vector(command);
  ::execvp(arguments.front(), arguments.data());
  const int cause = errno;
  fmt::print(stderr, "clrtap: cannot run {}: {}\n", printable(command.front()),
             std::strerror(cause));
  return cause == ENOENT ? 127 : 126;  // As a shell would.
}

}  // namespace clrtap::commands
