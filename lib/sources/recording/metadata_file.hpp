#pragma once

#include <filesystem>
#include <string>

namespace clrtap::recording {

/// The text in a trace's metadata file.
struct MetadataFile {
  /// Throws BadData if the file cannot be read or is larger than 32 MiB.
  explicit MetadataFile(const std::filesystem::path& folder);

  /// The text with which LTTng ends each top-level block. It occurs nowhere else.
  static constexpr std::string_view block_end = "\n};\n";

  [[nodiscard]] bool is_of_kernel() const;
  /// Whether LTTng wrote the trace on a little-endian machine, which is what lib/sources/ctf reads.
  [[nodiscard]] bool is_written_by_lttng() const;

  std::string text;  // If the file is damaged, this ends at the last complete declaration.
  bool is_whole = true;
};

}  // namespace clrtap::recording
