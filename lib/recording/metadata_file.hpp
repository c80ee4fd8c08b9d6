#pragma once

#include <filesystem>
#include <string>

namespace clrtap::recording {

/// The text in a trace's metadata file.
struct MetadataFile {
  /// Throws BadData if it cannot be read, or is too large.
  explicit MetadataFile(const std::filesystem::path& folder);

  std::string text;  // If not whole, up to the last whole declaration.
  bool is_whole = true;
};

}  // namespace clrtap::recording
