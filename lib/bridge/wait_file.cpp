#include "bridge/wait_file.hpp"

#include <fcntl.h>
#include <lttng/ust-ctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace clrtap::bridge {
namespace {

bool allocate_page(const Descriptor& file) {
  return ::posix_fallocate(file.get(), 0, static_cast<off_t>(page_size())) == 0;
}

/// Errors that would keep UST from making or opening the file too, however often it tried.
bool is_refusal(int error) {
  return error == EACCES || error == EPERM || error == EROFS || error == ENOENT || error == ENOTDIR;
}

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

WaitFile::WaitFile(Owner owner) : owner_{owner} {
  if (owner == Owner::everyone) {
    std::snprintf(path_.data(), path_.size(), "/dev/shm/%s", LTTNG_UST_WAIT_FILENAME);
  } else {
    std::snprintf(path_.data(), path_.size(), "/dev/shm/%s-%u", LTTNG_UST_WAIT_FILENAME,
                  ::getuid());
  }
}

/// The file gets its name last, so that no other app finds it without its page or its mode.
bool WaitFile::create() const {
  std::array<char, 80> draft{};
  std::snprintf(draft.data(), draft.size(), "%s.XXXXXX", path());
  const Descriptor file{::mkostemp(draft.data(), O_CLOEXEC)};
  if (!file) {
    return false;
  }
  ::fchmod(file.get(), owner_ == Owner::everyone ? 0666 : 0640);
  errno = ENOSPC;
  const bool exists = allocate_page(file) && (::link(draft.data(), path()) == 0 || errno == EEXIST);
  const int error = errno;
  ::unlink(draft.data());
  errno = error;
  return exists;
}

WaitFile::State WaitFile::prepare() {
  struct stat status{};
  if (::lstat(path(), &status) != 0 && (!create() || ::lstat(path(), &status) != 0)) {
    return is_refusal(errno) ? State::rejected : State::no_room;
  }
  if (!S_ISREG(status.st_mode)) {
    return S_ISDIR(status.st_mode) || S_ISLNK(status.st_mode) ? State::rejected : State::dangerous;
  }
  if (owner_ == Owner::user && status.st_uid != ::getuid()) {
    return State::rejected;
  }
  // Without O_CREAT, which fs.protected_regular refuses for another user's file.
  Descriptor file = open_file(path(), O_RDWR);
  const bool is_writable = static_cast<bool>(file);
  if (!is_writable) {
    file = open_file(path(), O_RDONLY);
  }
  if (!file || (!is_writable && status.st_size == 0)) {
    return State::rejected;
  }
  page_ = MappedPage{file};
  // Where a read would raise SIGBUS, mlock only fails. It also keeps the kernel from taking back a
  // page that nobody has written to.
  const bool has_page =
      page_ &&
      (is_writable ? allocate_page(file) : ::mlock(page_.get(), 1) == 0 || status.st_blocks > 0);
  return has_page ? State::ready : State::no_room;
}

void WaitFile::find_ust_mapping() {
  const std::unique_ptr<std::FILE, CloseFile> maps{page_ ? std::fopen("/proc/self/maps", "re")
                                                         : nullptr};
  const char* name = std::strrchr(path(), '/');
  std::array<char, 256> line{};
  while (maps && std::fgets(line.data(), line.size(), maps.get()) != nullptr) {
    const char* found = std::strstr(line.data(), name);
    void* start = nullptr;
    if (found != nullptr && found[std::strlen(name)] == '\n' &&
        std::strstr(line.data(), " r--s 00000000 ") != nullptr &&
        std::sscanf(line.data(), "%p-", &start) == 1 && start != page_.get()) {
      ust_mapping_ = start;
      return;
    }
  }
}

bool WaitFile::set_private_word(std::int32_t value) {
  if (ust_mapping_ != nullptr && !is_private_) {
    is_private_ = ::mmap(ust_mapping_, page_size(), PROT_READ | PROT_WRITE,
                         MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
  }
  if (is_private_) {
    __atomic_store_n(static_cast<std::int32_t*>(ust_mapping_), value, __ATOMIC_SEQ_CST);
  }
  return is_private_;
}

void WaitFile::hold_listener() { set_private_word(0); }

void WaitFile::wake_listener() {
  if (set_private_word(1)) {
    // The listener may have gone to sleep on either page.
    futex_wake(ust_mapping_);
    futex_wake(page_.get());
  }
}

void WaitFile::restore() {
  if (is_private_) {
    set_private_word(1);
    futex_wake(ust_mapping_);
    // An old size of zero makes a second mapping of the same page.
    is_private_ = ::mremap(page_.get(), 0, page_size(), MREMAP_MAYMOVE | MREMAP_FIXED,
                           ust_mapping_) == MAP_FAILED;
  }
}

}  // namespace clrtap::bridge
