#pragma once

#include <filesystem>

#include "config/config.hpp"
#include "support/files.hpp"

namespace clrtap {

/// Sole use of the state folder, for as long as this object lives. It also sets up the process for
/// it: new files are private, and LTTng is pointed at this user's session daemon.
class StateDirectory {
 public:
  /// Creates the folder if need be. Throws std::runtime_error if it is unsafe or in use.
  explicit StateDirectory(const config::Config& config);

  [[nodiscard]] std::filesystem::path checkpoint() const { return path_ / "checkpoint"; }
  /// Logs if there is hardly any room left, since the relay then fails without saying why.
  void check_space() const;

 private:
  std::filesystem::path path_;
  FileDescriptor lock_;
};

}  // namespace clrtap
