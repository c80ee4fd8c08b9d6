#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <map>
#include <string>

#include "support/time.hpp"

namespace clrtap::lttng {

/// Empties the files of the relay's ring that nothing needs any more. The ring is in memory, and
/// would otherwise fill up on the quietest host.
///
/// A file is emptied and not removed, because a viewer that attaches at the beginning makes the
/// relay open each. Its index stays, from which the viewer sees that it has read those packets.
class RingTrimmer {
 public:
  /// Every event of `session` before `needed_since` must have been counted, and be in a checkpoint.
  /// A file goes at the earliest in the call after the one that finds it finished.
  void trim(const std::filesystem::path& relay_directory, const std::string& session,
            Nanos needed_since, Nanos now);

 private:
  /// Differs once the relay has written to a file, or put another in its place.
  struct Version {
    ino_t inode = 0;
    off_t size = 0;
    Nanos modified = 0;
    bool operator==(const Version&) const = default;
  };
  struct Finished {
    Version version;
    Nanos since = 0;  // On the monotonic clock, so that no step of the other ages a file.
  };

  static std::map<std::filesystem::path, Version> finished_files(
      const std::filesystem::path& trace);
  static Version version_of(const struct stat& status);

  std::map<std::filesystem::path, Finished> finished_;
};

}  // namespace clrtap::lttng
