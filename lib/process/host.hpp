#pragma once

#include <string>

#include "clr/families.hpp"
#include "metrics/rolling.hpp"

namespace clrtap::process {

/// A machine, or a recording of one. Its instants are on its own clock.
struct Host {
  std::string name;
  bool local = false;     // Its processes are in this machine's /proc.
  bool labelled = false;  // Its series carry a `host` label.
  clr::Families recorded = clr::Families::all();
  Nanos unix_offset = 0;
  Nanos progress = 0;        // Every earlier event has been counted.
  Nanos progressed_at = 0;   // When `progress` last advanced, on this machine's clock.
  Nanos observed_since = 0;  // Rates exclude the time before this, such as a gap.

  [[nodiscard]] metrics::Window latest_window(Nanos length) const {
    return metrics::Window::before(progress, length, observed_since);
  }
};

}  // namespace clrtap::process
