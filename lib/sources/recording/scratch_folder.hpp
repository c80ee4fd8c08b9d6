#pragma once

#include <filesystem>

namespace clrtap::recording {

/// A private folder under TMPDIR, removed with all that it holds. The name is chosen before the
/// folder is needed, so that a parent process can remove what a killed child has left.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// Creates the folder. Throws std::system_error on failure, or if the folder exists.
  void create() const;
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace clrtap::recording
