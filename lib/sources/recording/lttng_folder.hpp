#pragma once

#include <filesystem>

#include "sources/recording/sink.hpp"

namespace clrtap::recording {

/// Delivers the events of every trace at or below `root`, merged by time. Throws BadData if there
/// is no trace, or no CLR event.
void read_lttng_folder(const std::filesystem::path& root, Sink& sink);

}  // namespace clrtap::recording
