// liblttng-ust.so.0: the functions that the runtime's provider library links to.

#include "bridge/entry_points.hpp"

namespace clrtap::bridge {

/// Always reports success: the caller aborts the process on anything else.
extern "C" [[gnu::visibility("default")]] int lttng_probe_register(const old::Provider* provider) {
  clrtap_bridge_add_provider(provider);
  return 0;
}

/// The bridge keeps the provider's library loaded, so this is called only as the process ends.
extern "C" [[gnu::visibility("default")]] void lttng_probe_unregister(
    const old::Provider* /*provider*/) {}

}  // namespace clrtap::bridge
