#include "sources/lttng/control/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.hpp"
#include "bridge/status.hpp"

namespace clrtap::lttng {

Recipe make_recipe(const Settings& settings, clr::Families families) {
  const Relay& relay = settings.relay;
  Recipe recipe{.relay_url = fmt::format(
                    "{}://{}:{}:{}", relay.host.find(':') == std::string::npos ? "net" : "net6",
                    relay.live().url_host(), relay.control_port, relay.data_port),
                .live_timer = settings.live_timer,
                .tracepoints = clr::tracepoints_for(families)};
  recipe.tracepoints.push_back({std::string{bridge::heartbeat_tracepoint}});
  std::string text = fmt::format("{} {} {} {}", recipe.relay_url, recipe.live_timer,
                                 settings.buffer_size.value_or(0), settings.ring_size.value_or(0));
  for (const auto& [name, filter] : recipe.tracepoints) {
    text += fmt::format(" {}({})", name, filter);
  }
  recipe.fingerprint = stable_hash(text);
  return recipe;
}

clr::Families families_fed_by(const std::vector<std::string>& tracepoints) {
  clr::Families fed;
  for (std::size_t index = 0; index < clr::family_names.size(); ++index) {
    const auto family = static_cast<clr::Family>(index);
    fed.set(family, std::ranges::all_of(clr::tracepoints_for({family}), [&](const auto& needed) {
              return std::ranges::count(tracepoints, needed.name) > 0;
            }));
  }
  return fed;
}

}  // namespace clrtap::lttng
