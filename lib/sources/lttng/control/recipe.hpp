#pragma once

#include <string>
#include <vector>

#include "clr/catalogue.hpp"
#include "sources/lttng/relay/settings.hpp"

namespace clrtap::lttng {

/// A session's settings from the config, except its sizes, which also depend on the host.
struct Recipe {
  std::string relay_url;
  Nanos live_timer = 0;
  std::vector<clr::Tracepoint> tracepoints;
  /// A hash of the above and of the config's sizes. A session whose hash differs is replaced.
  std::uint64_t fingerprint = 0;
};

Recipe make_recipe(const Settings& settings, clr::Families families);

/// The families that a session with these tracepoints feeds.
clr::Families families_fed_by(const std::vector<std::string>& tracepoints);

}  // namespace clrtap::lttng
