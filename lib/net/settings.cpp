#include "net/settings.hpp"

#include "config/setters.hpp"

namespace clrtap::net {

config::Keys keys(WebSettings& settings, const std::filesystem::path& config_folder) {
  return {.schema = {{"web.listen_address", config::listen_address(settings.listen_address)},
                     {"web.config_file", config::file(settings.config_file, config_folder)},
                     {"web.timeout", config::duration(settings.timeout, "100ms", "10m")}}};
}

}  // namespace clrtap::net
