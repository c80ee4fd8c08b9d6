#pragma once

#include <filesystem>

#include "net/http_access.hpp"

namespace clrtap::commands {

/// How a command reaches the running daemon: at `address`, which is HOST:PORT or a URL, or if that
/// is empty where the config says. The login and the certificate come from the environment.
net::HttpAccess daemon_access(const std::filesystem::path& config_file, std::string_view address);

}  // namespace clrtap::commands
