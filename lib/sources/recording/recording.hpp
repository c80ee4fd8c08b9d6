#pragma once

#include <filesystem>

#include "sources/recording/replay.hpp"

namespace clrtap::recording {

/// Reads a recording of any supported format. What is damaged is left out, with a warning in the
/// outcome. Throws, naming the cause, if there is nothing to read.
Outcome replay(const std::filesystem::path& path, Options options);

}  // namespace clrtap::recording
