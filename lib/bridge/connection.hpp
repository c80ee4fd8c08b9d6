#pragma once

#include <sys/types.h>

#include <array>
#include <cstddef>
#include <optional>
#include <span>

namespace clrtap::bridge {

/// The live sockets that UST had to session daemons at one moment. UST does not tell which they
/// are, so they are found among the app's descriptors by their peer's name. Each daemon has two:
/// one for its commands, and one on which UST asks it to register events.
class Connection {
 public:
  /// Costs a system call for each of the app's descriptors.
  static Connection find();

  [[nodiscard]] bool exists() const { return count_ > 0; }
  /// Whether every daemon has both of its sockets.
  [[nodiscard]] bool is_whole() const { return exists() && count_ % 2 == 0; }
  /// Whether all the sockets are still there and open at both ends.
  [[nodiscard]] bool is_intact() const;
  /// The daemon's pid, unless there are two daemons or none. Zero if the app cannot see it.
  [[nodiscard]] std::optional<pid_t> sole_daemon() const;
  /// Whether a daemon has begun to serve the app. It first sends a pipe, with or without a session.
  /// This costs as much as find().
  [[nodiscard]] static bool has_been_answered();

  /// Ends any wait of UST's for the daemons. UST drops its sessions and connects again.
  void shut_down() const;
  /// Ends only a wait for the answer to a request, and makes all further requests fail.
  void shut_down_requests() const;

 private:
  struct Socket {
    int descriptor;
    ino_t inode;
  };
  [[nodiscard]] std::span<const Socket> sockets() const { return {sockets_.data(), count_}; }
  static bool is_same(int descriptor, const Socket& socket);
  static void shut_down(const Socket& socket);

  std::array<Socket, 4> sockets_{};
  std::size_t count_ = 0;
};

}  // namespace clrtap::bridge
