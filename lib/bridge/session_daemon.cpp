#include "bridge/session_daemon.hpp"

#include <lttng/ust-ctl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace clrtap::bridge {
namespace {

/// Cuts a path that is too long, as UST does.
void join(std::span<char> path, const char* folder, const char* name) {
  if (std::snprintf(path.data(), path.size(), "%s/%s", folder, name) < 0) {
    path.front() = 0;
  }
}

bool is_closed_within(const Descriptor& socket, Nanos timeout) {
  pollfd state{.fd = socket.get(), .events = POLLIN};
  return ::poll(&state, 1, static_cast<int>(timeout / millisecond)) > 0;
}

}  // namespace

SessionDaemon::SessionDaemon(WaitFile::Owner owner) : wait_file_{owner} {
  if (owner == WaitFile::Owner::everyone) {
    join(folder_, "/var/run", "lttng");
    return;
  }
  const char* home = ::secure_getenv("LTTNG_HOME");
  home = home != nullptr ? home : ::secure_getenv("HOME");
  is_looked_for_ = home != nullptr && ::getuid() == ::geteuid();
  if (is_looked_for_) {
    join(folder_, home, ".lttng");
  }
}

void SessionDaemon::meet_other_apps(Patience& patience) const {
  // Apps in containers share the daemon's folder, but not the wait file. Apps of all users must
  // choose alike, so the pid file serves only if all can read it.
  std::array<char, 2 * sizeof(folder_)> pid_file{};
  join(pid_file, folder_.data(), "lttng-sessiond.pid");
  struct stat status{};
  const bool is_public = ::stat(pid_file.data(), &status) == 0 && (status.st_mode & S_IROTH) != 0;
  patience.meet_others_at(is_public ? pid_file.data() : wait_file_.path());
}

SessionDaemon::State SessionDaemon::probe(Patience& patience) {
  if (!is_looked_for_) {
    return State::absent;
  }
  sockaddr_un address{.sun_family = AF_UNIX};
  join(address.sun_path, folder_.data(), LTTNG_UST_SOCK_FILENAME);
  const Descriptor socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  while (::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) != 0) {
    if (errno != EAGAIN) {  // EAGAIN means that the daemon's backlog is full.
      return State::absent;
    }
    meet_other_apps(patience);
    if (!patience.wait()) {
      return State::hung;
    }
  }
  // The daemon takes this for an app that has ended, and quietly closes its side.
  ::shutdown(socket.get(), SHUT_WR);
  meet_other_apps(patience);
  for (Nanos timeout = Patience::slice; !is_closed_within(socket, timeout); timeout = 0) {
    if (!patience.wait()) {
      return State::hung;
    }
  }
  ucred peer{};
  socklen_t size = sizeof(peer);
  ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  pid_ = peer.pid;
  return State::accepting;
}

}  // namespace clrtap::bridge
