#pragma once

#include <filesystem>
#include <vector>

namespace clrtap::recording {

struct CutFile {
  std::string name;
  bool is_empty = false;  // Not one packet was left.
};

/// libbabeltrace2 refuses a whole trace if one of its files ends inside a packet. This makes `copy`
/// a trace that it accepts: links to the whole files, and the others up to their last whole event.
/// Returns those others. Throws BadData if the metadata is not LTTng-UST's, or is itself damaged.
std::vector<CutFile> salvage(const std::filesystem::path& folder,
                             const std::filesystem::path& copy);

}  // namespace clrtap::recording
