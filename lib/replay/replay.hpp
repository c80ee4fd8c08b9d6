#pragma once

#include <functional>
#include <memory>
#include <string>

#include "process/process_table.hpp"
#include "replay/outcome.hpp"
#include "sources/recording/scratch_folder.hpp"

namespace clrtap::replay {

struct Options {
  process::Settings processes;
  /// Optional. Called at each multiple of `interval` with the snapshot that the daemon would have
  /// exported, and the Unix time. When this is set, processes expire as a remote host's do in the
  /// daemon.
  std::function<void(const metrics::Snapshot&, std::uint64_t unix_seconds)> on_flush;
  Nanos interval = 10 * second;
  /// Called many times a second with a progress line for the user.
  std::function<void(const std::string&)> on_status = [](const std::string& /*line*/) {};
  /// Where a zip is unpacked.
  std::shared_ptr<const recording::ScratchFolder> scratch =
      std::make_shared<recording::ScratchFolder>();
};

/// Counts the events of a recording. What is damaged is left out, with a warning in the outcome.
/// Throws, naming the cause, if there is nothing to read.
Outcome run(const std::filesystem::path& path, Options options);

}  // namespace clrtap::replay
