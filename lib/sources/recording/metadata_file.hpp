#pragma once

#include <filesystem>
#include <string>

namespace clrtap::recording {

/// The text in a trace's metadata file.
struct MetadataFile {
  /// Throws BadData if it cannot be read, or is too large.
  explicit MetadataFile(const std::filesystem::path& folder);

  /// LTTng ends each top-level block so, and nothing else.
  static constexpr std::string_view block_end = "\n};\n";

  [[nodiscard]] bool is_of_kernel() const;
  /// Whether LTTng wrote it on a little-endian machine, so that lib/sources/ctf is made for it.
  [[nodiscard]] bool is_written_by_lttng() const;

  std::string text;  // If not whole, up to the last whole declaration.
  bool is_whole = true;
};

}  // namespace clrtap::recording
