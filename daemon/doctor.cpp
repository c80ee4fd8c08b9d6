#include <stdexcept>

#include "daemon/commands.hpp"

namespace clrtap::commands {

int doctor(const std::filesystem::path& /*config_file*/, std::uint32_t /*pid*/) {
  throw std::runtime_error{"doctor is not implemented yet"};
}

}  // namespace clrtap::commands
