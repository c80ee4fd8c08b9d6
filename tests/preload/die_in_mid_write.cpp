// Preloaded into an app, this kills it between reserving room for an event and committing it. A
// SIGKILL from outside hits that window only now and then. LTTng looks up the pid namespace once,
// while it writes the contexts of the process's first event.

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <cstring>

extern "C" int stat(const char* path, struct stat* status) noexcept {
  if (std::strcmp(path, "/proc/self/ns/pid") == 0) {
    static_cast<void>(std::raise(SIGKILL));
  }
  return ::fstatat(AT_FDCWD, path, status, 0);
}
