#pragma once

#include <filesystem>

#include "sources/recording/sink.hpp"

namespace clrtap::recording {

/// Reads a .nettrace file, which has one process. Throws BadData if not even its header is sound.
void read_nettrace(const std::filesystem::path& file, Sink& sink);

}  // namespace clrtap::recording
