#include "bridge/connection.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>

#include "bridge/descriptors.hpp"
#include "bridge/system.hpp"
#include "bridge/ust.hpp"

namespace clrtap::bridge {
namespace {

bool leads_to_session_daemon(int descriptor) {
  sockaddr_un peer{};
  socklen_t size = sizeof(peer) - 1;  // Leaves a terminator.
  return ::getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &size) == 0 &&
         peer.sun_family == AF_UNIX && std::strstr(peer.sun_path, "/lttng-ust-sock-") != nullptr;
}

bool is_live(int descriptor) {
  pollfd state{.fd = descriptor, .events = POLLRDHUP};
  return ::poll(&state, 1, 0) <= 0;
}

/// UST sets a limit on the wait for an answer, and none on the wait for a command.
bool carries_requests(int descriptor) {
  timeval limit{};
  socklen_t size = sizeof(limit);
  ::getsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &limit, &size);
  return limit.tv_sec != 0 || limit.tv_usec != 0;
}

}  // namespace

Connection Connection::find() {
  Connection found;
  const int end = descriptors::upper_bound();
  for (int descriptor = 0; descriptor < end && found.count_ < found.sockets_.size(); ++descriptor) {
    // The second look at the peer shows that the inode is not that of a socket which the app has
    // just opened under the same number.
    struct stat status{};
    if (leads_to_session_daemon(descriptor) && ::fstat(descriptor, &status) == 0 &&
        leads_to_session_daemon(descriptor) && is_live(descriptor)) {
      found.sockets_[found.count_++] = {descriptor, status.st_ino};
    }
  }
  return found;
}

bool Connection::is_same(int descriptor, const Socket& socket) {
  struct stat status{};
  return ::fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) &&
         status.st_ino == socket.inode;
}

bool Connection::is_intact() const {
  return std::ranges::all_of(sockets(), [](const Socket& socket) {
    return is_same(socket.descriptor, socket) && is_live(socket.descriptor);
  });
}

std::optional<pid_t> Connection::sole_daemon() const {
  ucred peer{};
  socklen_t size = sizeof(peer);
  if (count_ != 2 ||
      ::getsockopt(sockets_[0].descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      !is_intact()) {
    return std::nullopt;
  }
  return peer.pid;
}

bool Connection::has_been_answered() {
  const int end = descriptors::upper_bound();
  for (int descriptor = 0; descriptor < end; ++descriptor) {
    // Only UST's own descriptors make the last call fail. It closes nothing here.
    const int flags = ::fcntl(descriptor, F_GETFL);
    if (flags >= 0 && (flags & O_ACCMODE) == O_WRONLY &&
        ust.close_unless_own(descriptor, [](int) { return 0; }) != 0) {
      return true;
    }
  }
  return false;
}

void Connection::shut_down(const Socket& socket) {
  // UST may close the socket at any moment, and the app may then get its number. A copy cannot
  // change like that. Without room for a copy, UST's lock keeps the socket open.
  if (!is_same(socket.descriptor, socket)) {
    return;  // Closing a copy of one of the app's files would release the app's locks on it.
  }
  if (const Descriptor copy{::fcntl(socket.descriptor, F_DUPFD_CLOEXEC, 0)}) {
    if (is_same(copy.get(), socket)) {
      ::shutdown(copy.get(), SHUT_RDWR);
    }
    return;
  }
  ust.lock_descriptors();
  if (is_same(socket.descriptor, socket)) {
    ::shutdown(socket.descriptor, SHUT_RDWR);
  }
  ust.unlock_descriptors();
}

void Connection::shut_down() const {
  for (const Socket& socket : sockets()) {
    shut_down(socket);
  }
}

void Connection::shut_down_requests() const {
  for (const Socket& socket : sockets()) {
    if (carries_requests(socket.descriptor)) {
      shut_down(socket);
    }
  }
}

}  // namespace clrtap::bridge
