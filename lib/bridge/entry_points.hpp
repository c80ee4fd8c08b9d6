#pragma once

#include "bridge/old_abi.hpp"

/// How liblttng-ust.so.0 passes a provider to liblttng-ust-tracepoint.so.0, which does all the
/// work.
extern "C" [[gnu::visibility("default")]] void clrtap_bridge_add_provider(
    const clrtap::bridge::old::Provider* provider);
