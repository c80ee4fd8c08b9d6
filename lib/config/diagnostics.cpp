#include "config/diagnostics.hpp"

namespace clrtap::config {

Schema diagnostics_schema(eventpipe::Settings& /*settings*/) { return {}; }

}  // namespace clrtap::config
