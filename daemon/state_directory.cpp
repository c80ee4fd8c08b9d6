#include "daemon/state_directory.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "daemon/installation.hpp"
#include "support/log.hpp"

namespace clrtap {
namespace {

namespace fs = std::filesystem;

void create_folder(const fs::path& path, mode_t mode) {
  std::error_code error;
  if (fs::create_directories(path, error)) {
    ::chmod(path.c_str(), mode);
  } else if (error) {
    throw std::system_error{error, "cannot create " + path.string()};
  }
}

}  // namespace

StateDirectory::StateDirectory(const config::Config& config) : path_{config.state_dir} {
  // Others may pass through, to reach sockets, but can list and read nothing.
  create_folder(path_, 0711);
  ::umask(077);
  lock_ = FileDescriptor{::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  struct stat folder{};
  struct stat link{};
  if (!lock_ || ::fstat(lock_.get(), &folder) != 0 || ::lstat(path_.c_str(), &link) != 0) {
    throw_errno("cannot open the state folder " + path_.string());
  }
  // Whoever can write here chooses which processes clrtap takes for its own daemons, and ends.
  const bool is_ours =
      folder.st_uid == ::geteuid() && (link.st_uid == ::geteuid() || link.st_uid == 0);
  if (!is_ours || (folder.st_mode & S_IWOTH) != 0) {
    throw std::runtime_error{"the state folder " + path_.string() +
                             " must belong to this user and not be writable by all (state_dir)"};
  }
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    throw std::runtime_error{"another clrtap is already running with the state folder " +
                             path_.string()};
  }
  if (config.lttng.start_daemons) {
    create_folder(config.lttng.relay_directory, 0700);
  }
  if (const auto home = private_lttng_home(config)) {
    ::setenv("LTTNG_HOME", home->c_str(), 1);
  }
}

void StateDirectory::check_space() const {
  std::error_code error;
  if (fs::space(path_, error).available < lttng::mebibyte) {
    log::error("the state folder {} is full; counting resumes when there is room", path_.string());
  }
}

}  // namespace clrtap
