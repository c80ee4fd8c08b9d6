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
  /// If set, it gets what the daemon would have exported at each multiple of `interval`, and the
  /// Unix time. Processes then expire, as those of a remote host do in the daemon.
  std::function<void(const metrics::Snapshot&, std::uint64_t unix_seconds)> on_flush;
  Nanos interval = 10 * second;
  /// Called many times a second with a line for a person.
  std::function<void(const std::string&)> on_status = [](const std::string& /*line*/) {};
  /// Where a zip is unpacked.
  std::shared_ptr<const recording::ScratchFolder> scratch =
      std::make_shared<recording::ScratchFolder>();
};

/// Counts the events of a recording. What is damaged is left out, with a warning in the outcome.
/// Throws, naming the cause, if there is nothing to read.
Outcome run(const std::filesystem::path& path, Options options);

}  // namespace clrtap::replay
