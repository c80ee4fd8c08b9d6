#include <stdexcept>

#include "daemon/commands.hpp"

namespace clrtap::commands {

int top(const std::filesystem::path& /*config_file*/, const TopOptions& /*options*/) {
  throw std::runtime_error{"top is not implemented yet"};
}

}  // namespace clrtap::commands
