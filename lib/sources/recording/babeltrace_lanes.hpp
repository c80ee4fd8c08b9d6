#pragma once

#include "sources/recording/babeltrace.hpp"
#include "sources/recording/lane.hpp"

namespace clrtap::recording::babeltrace {

using Folders = std::vector<std::filesystem::path>;

/// Adds a lane for each stream of the traces in `folders`, which libbabeltrace2 then reads. This is
/// for CTF that LTTng did not write, such as the output of `babeltrace2 convert`.
void add_lanes(const CtfPlugin& plugin, const Folders& folders, Sink& sink, Lanes& lanes);

}  // namespace clrtap::recording::babeltrace
