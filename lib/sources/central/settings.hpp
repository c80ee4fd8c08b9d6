#pragma once

#include <optional>

#include "base/endpoint.hpp"
#include "base/pattern.hpp"
#include "sources/lttng/relay/settings.hpp"

namespace clrtap::central {

struct Settings {
  /// The sessions of other hosts to read from the relay. Collecting is off without it.
  std::optional<Pattern> sessions;
  /// Where hosts that only send ask how their sessions fare.
  Endpoint listen_address{"127.0.0.1", lttng::default_central_port};
};

/// The collector's keys under `central`.
config::Keys keys(Settings& settings);

}  // namespace clrtap::central
