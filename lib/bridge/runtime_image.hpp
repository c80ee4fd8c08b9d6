#pragma once

// The runtime's libraries as they are loaded in the app.

#include <span>

#include "bridge/old_abi.hpp"

namespace clrtap::bridge {

/// The tracepoints in libcoreclr.so's `__tracepoints` section, whose address only the file's
/// section headers give. Empty unless each has a name and a signature inside the library.
std::span<old::Tracepoint> tracepoints_in_runtime_image();

/// Keeps the library that holds `address` mapped until the process ends.
void keep_loaded(const void* address);

}  // namespace clrtap::bridge
