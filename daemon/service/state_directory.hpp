#pragma once

#include <filesystem>
#include <string>

#include "base/files.hpp"
#include "daemon_config/config.hpp"

namespace clrtap {

/// Sole use of the state folder, for as long as this object lives. It also sets up the process for
/// it: new files are private, and LTTng is pointed at this user's session daemon.
class StateDirectory {
 public:
  /// Creates the folder if need be. Throws std::runtime_error if it is unsafe or in use.
  explicit StateDirectory(const config::Config& config);

  /// Makes and locks the folder again if it has been removed or replaced. False if that fails, and
  /// then nothing may be written there.
  bool reclaim();
  /// Why the last reclaim() failed, or empty.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  /// Whether clrtap must end: the folder has been someone else's for some seconds, or only systemd
  /// can make it again, which it does when it restarts the unit.
  [[nodiscard]] bool is_lost_for_good() const;
  /// Makes the folder of clrtap's own relay if it has gone. True if that folder is a new one, and
  /// so lacks the files of the running session.
  bool restore_relay_folder();

  [[nodiscard]] std::filesystem::path checkpoint() const { return path_ / "checkpoint"; }
  /// Logs if there is hardly any room left, since the relay then fails without saying why.
  void check_space() const;

 private:
  void claim();

  std::filesystem::path path_;
  std::filesystem::path relay_path_;  // Empty unless clrtap may start a relay.
  FileDescriptor lock_;
  FileDescriptor relay_folder_;
  std::string problem_;
  Nanos hopeless_since_ = never;
};

}  // namespace clrtap
