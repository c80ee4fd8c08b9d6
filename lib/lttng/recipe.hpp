#pragma once

#include <string>
#include <vector>

#include "clr/tracepoints.hpp"
#include "lttng/settings.hpp"

namespace clrtap::lttng {

/// All that goes into a session. Sizes and counts are for one CPU and one user.
struct Recipe {
  std::string relay_url;
  Nanos live_timer = 0;
  std::uint64_t sub_buffer_size = 0;
  std::uint64_t sub_buffer_count = 0;
  std::uint64_t ring_file_size = 0;
  std::uint64_t ring_file_count = 0;
  std::vector<clr::Tracepoint> tracepoints;

  /// A running session with another fingerprint has to be replaced.
  [[nodiscard]] std::uint64_t fingerprint() const;
};

/// Shares the budgets among `cpus`, which are all that the machine could have.
Recipe make_recipe(const Settings& settings, clr::Families families, unsigned cpus);

}  // namespace clrtap::lttng
