#pragma once

#include <cstdint>
#include <string>

namespace clrtap::views {

/// A trace that was kept because a rule fired.
struct Incident {
  std::uint64_t unix_seconds = 0;
  std::string app;
  std::uint32_t pid = 0;
  std::string rule;
  std::string folder;
};

}  // namespace clrtap::views
