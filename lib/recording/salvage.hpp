#pragma once

#include <filesystem>
#include <vector>

namespace clrtap::recording {

struct CutFile {
  std::string name;
  bool is_empty = false;  // Of a stream: not one packet was left.
};

/// Whether the metadata is whole and, for LTTng-UST's CTF 1.8, each stream is a row of whole
/// packets. Otherwise libbabeltrace2 refuses the whole trace, or version 2.0 aborts or never
/// returns. Throws BadData if the metadata cannot be read.
bool is_well_framed(const std::filesystem::path& folder);

/// Makes the folder `copy` a trace that is well framed: links to the whole files, and the others up
/// to their last whole event. Returns those others. Throws BadData if too little metadata is left.
std::vector<CutFile> salvage(const std::filesystem::path& folder,
                             const std::filesystem::path& copy);

}  // namespace clrtap::recording
