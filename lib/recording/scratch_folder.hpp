#pragma once

#include <cstdlib>
#include <filesystem>

#include "support/files.hpp"

namespace clrtap::recording {

/// A new private folder under TMPDIR, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "clrtap-replay-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
      throw_errno("cannot create " + name);
    }
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace clrtap::recording
