#include "sources/eventpipe/socket_path.hpp"

#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/files.hpp"

namespace clrtap::eventpipe {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& folder, const std::string& why) {
  throw std::runtime_error{"another user could stand in for clrtap, because " + folder.string() +
                           why + " (state_dir)"};
}

}  // namespace

fs::path socket_path(const fs::path& state_directory) {
  fs::path path = state_directory / "diagnostics.sock";
  if (path.native().size() >= sizeof(sockaddr_un::sun_path) ||
      path.native().find_first_of(",;") != std::string::npos) {
    throw std::runtime_error{"the diagnostics socket's path, " + path.string() +
                             ", must have at most 107 bytes and no ',' or ';' (state_dir)"};
  }
  return path;
}

void secure_socket_folder(const fs::path& state_directory) {
  fs::path folder;
  bool is_in_shared_folder = false;
  for (const fs::path& part : state_directory) {
    folder /= part;
    struct stat status{};
    if (is_in_shared_folder) {
      if (::mkdir(folder.c_str(), 0711) == 0) {
        ::chmod(folder.c_str(), 0711);
      }
      if (::lstat(folder.c_str(), &status) != 0) {
        throw_errno("cannot create " + folder.string());
      }
      if (status.st_uid != 0 && status.st_uid != ::geteuid()) {
        refuse(folder, " is in a shared folder, and belongs to neither this user nor root");
      }
    }
    if (::stat(folder.c_str(), &status) != 0) {
      return;  // Only the owner of the folder above can make it.
    }
    is_in_shared_folder = (status.st_mode & S_IWOTH) != 0;
    if (is_in_shared_folder && ((status.st_mode & S_ISVTX) == 0 || folder == state_directory)) {
      refuse(folder, " is writable by all");
    }
  }
}

}  // namespace clrtap::eventpipe
