#include <stdexcept>

#include "daemon/commands.hpp"

namespace clrtap::commands {

int replay(const std::filesystem::path& /*config_file*/, const std::filesystem::path& /*trace*/,
           const std::string& /*format*/) {
  throw std::runtime_error{"replay is not implemented yet"};
}

}  // namespace clrtap::commands
