#include "sources/central/settings.hpp"

#include "config/setters.hpp"

namespace clrtap::central {

config::Keys keys(Settings& settings) {
  return {.schema = {{"central.sessions", config::pattern(settings.sessions)},
                     {"central.listen_address", config::listen_address(settings.listen_address)}}};
}

}  // namespace clrtap::central
