#pragma once

#include "base/endpoint.hpp"
#include "base/time.hpp"
#include "config/schema.hpp"

namespace clrtap::net {

struct WebSettings {
  Endpoint listen_address{"127.0.0.1", 10464};
  Nanos timeout = 10 * second;
  /// Only the daemon reads this file, with load_web_config(). The apps' users, who also load the
  /// config, may have no right to.
  std::filesystem::path config_file;
};

/// The keys under `web`. A relative `config_file` starts at `config_folder`.
config::Keys keys(WebSettings& settings, const std::filesystem::path& config_folder);

}  // namespace clrtap::net
