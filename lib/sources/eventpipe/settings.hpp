#pragma once

#include <cstdint>
#include <vector>

#include "inspect/rules.hpp"

namespace clrtap::eventpipe {

/// config/clrtap.yaml explains each.
struct Settings {
  bool listen = true;
  std::vector<inspect::Match> attach;
  std::uint64_t buffer_size = std::uint64_t{32} << 20U;
  std::size_t renew_after_threads = 2000;
  std::size_t limit = 500;
  std::size_t limit_per_user = 200;
};

/// The keys under `diagnostics`.
config::Keys keys(Settings& settings);

}  // namespace clrtap::eventpipe
