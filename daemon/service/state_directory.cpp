#include "daemon/service/state_directory.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/log.hpp"
#include "daemon/service/installation.hpp"

namespace clrtap {
namespace {

namespace fs = std::filesystem;

/// Creates a folder, and any missing parents, with exactly `mode`, whatever the umask.
void create_folder(const fs::path& path, mode_t mode) {
  fs::path folder;
  for (const fs::path& part : path) {
    folder /= part;
    if (::mkdir(folder.c_str(), mode) == 0) {
      ::chmod(folder.c_str(), mode);
    } else if (errno != EEXIST) {
      throw_errno("cannot create " + path.string());
    }
  }
}

bool is_made_by_systemd(const fs::path& path) {
  const char* made = std::getenv("RUNTIME_DIRECTORY");
  return made != nullptr && path == made;
}

}  // namespace

StateDirectory::StateDirectory(const config::Config& config)
    : path_{config.state_dir},
      relay_path_{config.lttng.start_daemons ? config.lttng.relay_directory : fs::path{}} {
  claim();
  ::umask(077);
  if (!relay_path_.empty()) {
    create_folder(relay_path_, 0700);
    relay_folder_ = pin_file(relay_path_);
  }
  if (const auto home = private_lttng_home(config)) {
    ::setenv("LTTNG_HOME", home->c_str(), 1);
  }
}

void StateDirectory::claim() {
  // Others may pass through, to reach sockets, but can list and read nothing.
  create_folder(path_, 0711);
  FileDescriptor lock{::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  struct stat folder{};
  struct stat link{};
  if (!lock || ::fstat(lock.get(), &folder) != 0 || ::lstat(path_.c_str(), &link) != 0) {
    throw_errno("cannot open the state folder " + path_.string());
  }
  // The folder must be ours: its files decide which processes clrtap treats as its own daemons, and
  // kills.
  const bool is_ours =
      folder.st_uid == ::geteuid() && (link.st_uid == ::geteuid() || link.st_uid == 0);
  if (!is_ours || (folder.st_mode & S_IWOTH) != 0) {
    throw std::runtime_error{"the state folder " + path_.string() +
                             " must belong to this user and not be writable by all (state_dir)"};
  }
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    throw std::runtime_error{"another clrtap is already running with the state folder " +
                             path_.string()};
  }
  // The group and the mode decide who may use the sockets, so a new folder gets the old one's.
  if (struct stat former{}; ::fstat(lock_.get(), &former) == 0) {
    std::ignore = ::fchown(lock.get(), former.st_uid, former.st_gid);
    ::fchmod(lock.get(), former.st_mode & ALLPERMS);
  }
  lock_ = std::move(lock);
}

bool StateDirectory::reclaim() {
  try {
    if (!is_at(lock_, path_)) {
      claim();
      log::warning("the state folder {} was removed, and has been made again", path_.string());
    }
    problem_.clear();
    hopeless_since_ = never;
    return true;
  } catch (const std::runtime_error& error) {
    problem_ = error.what();
    log::error("{}", problem_);
    std::error_code unknown;
    const bool is_hopeless = fs::exists(path_, unknown) || is_made_by_systemd(path_);
    hopeless_since_ = is_hopeless ? std::min(hopeless_since_, monotonic_now()) : never;
    return false;
  }
}

bool StateDirectory::is_lost_for_good() const {
  // Whoever has just created the folder may be about to change its owner to clrtap's user.
  constexpr Nanos patience = 3 * second;
  return elapsed(hopeless_since_, monotonic_now()) > patience;
}

bool StateDirectory::restore_relay_folder() {
  if (relay_path_.empty() || is_at(relay_folder_, relay_path_)) {
    return false;
  }
  try {
    create_folder(relay_path_, 0700);
  } catch (const std::system_error& error) {
    log::error("{}", error.what());
  }
  relay_folder_ = pin_file(relay_path_);
  return static_cast<bool>(relay_folder_);
}

void StateDirectory::check_space() const {
  std::error_code error;
  if (fs::space(path_, error).available < lttng::mebibyte) {
    log::error("the state folder {} is full; counting resumes when there is room", path_.string());
  }
}

}  // namespace clrtap
