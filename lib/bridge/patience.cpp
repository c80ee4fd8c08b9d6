#include "bridge/patience.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>

namespace clrtap::bridge {
namespace {

/// The files that serve as a meeting place have only zeros this far into their page.
constexpr std::size_t word_offset = 64;

}  // namespace

void Patience::meet_others_at(const char* path) {
  if (!meeting_place_) {
    meeting_place_ = MappedPage{open_file(path, O_RDONLY)};
  }
}

/// While the consumer daemon makes the buffers for a user's first app, no app is being served.
bool Patience::shared_memory_has_grown() {
  constexpr std::uint64_t least_growth = 1 << 20;
  struct statvfs space{};
  if (::statvfs("/dev/shm", &space) != 0) {
    return false;
  }
  const std::uint64_t free_bytes = space.f_bfree * space.f_frsize;
  const bool has_grown = free_bytes + least_growth <= least_free_bytes_;
  if (has_grown || least_free_bytes_ == 0) {
    least_free_bytes_ = free_bytes;
  }
  return has_grown;
}

bool Patience::wait() {
  // Slices are counted instead of time, because a thread that is waiting for a CPU hears nothing.
  bool has_heard = false;
  if (meeting_place_) {
    has_heard = futex_wait(meeting_place_.get() + word_offset, slice);
  } else {
    sleep_for(slice);
  }
  quiet_ = has_heard || shared_memory_has_grown() ? 0 : quiet_ + 1;
  return quiet_ < quiet_slices && now() < deadline_;
}

void Patience::tell_others() const {
  if (meeting_place_) {
    futex_wake(meeting_place_.get() + word_offset);
  }
}

}  // namespace clrtap::bridge
