#pragma once

#include <sys/types.h>
#include <sys/un.h>

#include <cstdint>

#include "bridge/patience.hpp"
#include "bridge/wait_file.hpp"

namespace clrtap::bridge {

/// One of the two session daemons that UST looks for: root's, or the user's own.
class SessionDaemon {
 public:
  enum class State : std::uint8_t { absent, hung, accepting };

  /// Reads the environment, as UST will.
  explicit SessionDaemon(WaitFile::Owner owner);

  /// False for the user's daemon if the app has no home folder or is setuid.
  [[nodiscard]] bool is_looked_for() const { return is_looked_for_; }
  WaitFile& wait_file() { return wait_file_; }

  /// Finds out whether the daemon takes connections. UST would hold its lock for 3 s in a connect
  /// to one that does not, and nothing could interrupt it.
  State probe(Patience& patience);
  /// From the last probe that got through. Zero if the daemon is outside the app's pid namespace.
  [[nodiscard]] pid_t pid() const { return pid_; }

 private:
  void meet_other_apps(Patience& patience) const;

  WaitFile wait_file_;
  bool is_looked_for_ = true;
  std::array<char, sizeof(sockaddr_un::sun_path)> folder_{};
  pid_t pid_ = 0;
};

}  // namespace clrtap::bridge
