#pragma once

#include <string>
#include <vector>

#include "sources/lttng/control/room.hpp"

namespace clrtap::lttng {

/// Each user's bytes of buffers and of ring, if the config names no size and the host has the room.
constexpr std::uint64_t usual_buffer_size = 16 * mebibyte;
constexpr std::uint64_t usual_ring_size = 96 * mebibyte;

/// The sizes of one stream, which is one CPU's part of one user's buffers (in /dev/shm) and ring
/// (the files that the relay overwrites in turn).
struct Sizes {
  std::uint64_t sub_buffer_size = 0;
  std::uint64_t sub_buffer_count = 0;
  std::uint64_t ring_file_size = 0;
  std::uint64_t ring_file_count = 0;

  [[nodiscard]] std::uint64_t buffer() const { return sub_buffer_size * sub_buffer_count; }
  [[nodiscard]] std::uint64_t ring() const { return ring_file_size * ring_file_count; }
  /// What one user takes of /dev/shm, with LTTng's own bookkeeping.
  [[nodiscard]] std::uint64_t shared_memory_per_user(const Room& room) const;
  bool operator==(const Sizes&) const = default;
};

/// The sizes for a new session: those that the settings ask for, or less where the room is short.
///
/// All users' buffers get three eighths of /dev/shm at most, so that an old and a new session fit
/// side by side and a quarter is still free. All rings get half of the relay's file system. Both
/// leave a share for users that have yet to come.
Sizes sizes_for(const Settings& settings, const Room& room);

/// Whether /dev/shm has the free space to give every present user buffers of these sizes.
bool fits_now(const Sizes& sizes, const Room& room);

/// Whether a running session takes so much more than sizes_for() allows that it has to shrink.
bool is_too_large(const Sizes& current, const Settings& settings, const Room& room);
/// Whether a new session would have at least twice the buffer or the ring.
bool is_too_small(const Sizes& current, const Settings& settings, const Room& room);

/// A sentence for each size in the config that the room does not allow.
std::vector<std::string> sizes_that_do_not_fit(const Settings& settings, const Room& room);

}  // namespace clrtap::lttng
