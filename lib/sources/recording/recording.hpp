#pragma once

#include <filesystem>

#include "sources/recording/scratch_folder.hpp"
#include "sources/recording/sink.hpp"

namespace clrtap::recording {

/// Reads a recording of any supported format, and unpacks a zip in `scratch`. What is damaged is
/// left out, with a note to the sink. Throws BadData or std::system_error if nothing can be read.
void read(const std::filesystem::path& path, const ScratchFolder& scratch, Sink& sink);

}  // namespace clrtap::recording
