#pragma once

#include <list>

#include "sources/recording/lane.hpp"
#include "sources/recording/ust_folder.hpp"

namespace clrtap::recording {

/// Adds a lane for each stream with CLR events in `folders`, which must outlive the lanes.
void add_ust_lanes(std::list<UstFolder>& folders, Sink& sink, Lanes& lanes);

}  // namespace clrtap::recording
