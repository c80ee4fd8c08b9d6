#pragma once

#include <filesystem>

#include "sources/recording/sink.hpp"

namespace clrtap::recording {

/// Reads a .nettrace file, which holds one process. Throws BadData if the header is unreadable.
void read_nettrace(const std::filesystem::path& file, Sink& sink);

}  // namespace clrtap::recording
