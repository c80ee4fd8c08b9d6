#include "sources/recording/scratch_folder.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdlib>
#include <random>

#include "base/files.hpp"

namespace clrtap::recording {

ScratchFolder::ScratchFolder() {
  const char* parent = std::getenv("TMPDIR");
  std::random_device random;
  path_ = std::filesystem::path{parent != nullptr && *parent != '\0' ? parent : "/tmp"} /
          fmt::format("clrtap-replay-{:08x}{:08x}", random(), random());
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void ScratchFolder::create() const {
  if (::mkdir(path_.c_str(), S_IRWXU) != 0) {
    throw_errno("cannot create " + path_.string());
  }
}

}  // namespace clrtap::recording
