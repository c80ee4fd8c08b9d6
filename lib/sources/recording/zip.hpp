#pragma once

#include <filesystem>

#include "sources/recording/sink.hpp"

namespace clrtap::recording {

struct ZipLimits {
  std::uint64_t entries = 100'000;
  std::uint64_t bytes = 0;  // Unpacked.

  /// The limits for `zip`. It may unpack to 200 times its size or 256 MiB, whichever is more, but
  /// never to more than 90% of the free space in `folder`.
  static ZipLimits for_file(const std::filesystem::path& zip, const std::filesystem::path& folder);
};

/// Unpacks the regular files of each folder that has a `metadata` file, which leaves out
/// perfcollect's CPU samples and symbols. The unpacked folders are named by number, so a path in
/// the zip cannot decide where a file is written. A truncated zip is reported to `sink` as damage.
/// A zip that exceeds `limits` throws BadData.
void unpack_traces(const std::filesystem::path& zip, const std::filesystem::path& folder,
                   const ZipLimits& limits, Sink& sink);

}  // namespace clrtap::recording
