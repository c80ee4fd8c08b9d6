#pragma once

#include <list>
#include <optional>
#include <set>

#include "recording/babeltrace.hpp"
#include "recording/scratch_folder.hpp"
#include "recording/stream_decoder.hpp"

namespace clrtap::recording {

/// One trace, which has the events of one user or one process, and what its streams share.
struct OpenedTrace {
  std::string name;                            // For warnings.
  std::vector<std::filesystem::path> folders;  // Several if it was rotated.
  std::list<ScratchFolder> salvaged;           // Those that stand in for damaged ones.
  std::set<std::string> cut_files;
  std::optional<babeltrace::Trace> trace;
  std::map<const bt_stream_class*, StreamDecoder> decoders;
  /// A thread moves between streams, so a gap in one breaks the pairs of them all.
  Nanos unbroken_since = 0;
};

/// Opens each trace at or below `root`, and tells `replay` of those that are damaged. Throws
/// BadData if there is none.
std::map<std::string, OpenedTrace> open_traces(const babeltrace::CtfPlugin& plugin,
                                               const std::filesystem::path& root, Replay& replay);

}  // namespace clrtap::recording
