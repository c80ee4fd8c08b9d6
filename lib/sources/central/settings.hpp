#pragma once

#include <optional>

#include "base/endpoint.hpp"
#include "inspect/rules.hpp"

namespace clrtap::central {

struct Settings {
  /// The sessions of other hosts to read from the relay. Collecting is off without it.
  std::optional<inspect::Pattern> sessions;
  /// Where hosts that only send ask how their sessions fare.
  Endpoint listen_address{"127.0.0.1", 10465};
};

}  // namespace clrtap::central
