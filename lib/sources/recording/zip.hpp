#pragma once

#include <filesystem>

#include "sources/recording/sink.hpp"

namespace clrtap::recording {

struct ZipLimits {
  std::uint64_t entries = 100'000;
  std::uint64_t bytes = 0;  // Unpacked.

  /// 200 times the zip's size or 256 MiB, whichever is more, within 90% of the folder's free space.
  static ZipLimits for_file(const std::filesystem::path& zip, const std::filesystem::path& folder);
};

/// Unpacks the regular files of each folder that has a `metadata` file, and so not perfcollect's
/// CPU samples and symbols. Each such folder gets a number for its name, so no path in the zip
/// decides where anything goes. A zip that breaks off is noted as damage; one past a limit throws.
void unpack_traces(const std::filesystem::path& zip, const std::filesystem::path& folder,
                   const ZipLimits& limits, Sink& sink);

}  // namespace clrtap::recording
