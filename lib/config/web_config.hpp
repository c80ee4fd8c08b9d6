#pragma once

#include <filesystem>

#include "net/web_security.hpp"

namespace clrtap::config {

/// Reads a web config file as Prometheus's exporters take it, or gives no security for an empty
/// path. Keys that clrtap cannot honour are errors. Throws Error.
net::WebSecurity load_web_config(const std::filesystem::path& file);

}  // namespace clrtap::config
