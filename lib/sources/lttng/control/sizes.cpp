#include "sources/lttng/control/sizes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>

namespace clrtap::lttng {
namespace {

constexpr std::uint64_t kibibyte = 1024;
constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max() / 4;

/// Each tick of the live timer uses up a sub-buffer however little it holds, so many small
/// sub-buffers are better than a few large ones.
constexpr std::uint64_t best_sub_buffer_count = 16;
/// An event that does not fit in a sub-buffer is lost. So a sub-buffer has 64 KiB at least, and
/// shrinks towards 16 KiB only for lack of room.
constexpr std::uint64_t small_sub_buffer = 64 * kibibyte;
constexpr std::uint64_t smallest_sub_buffer = 16 * kibibyte;
/// A packet is a sub-buffer, and is decoded fastest while it fits in the CPU's cache.
constexpr std::uint64_t largest_sub_buffer = 512 * kibibyte;
/// The least buffer that a CPU gets if there is room, however many CPUs share lttng.buffer_size.
constexpr std::uint64_t small_buffer = 8 * small_sub_buffer;

/// The relay overwrites a file at a time, so seven eighths of the ring are always there.
constexpr std::uint64_t fewest_ring_files = 8;
constexpr std::uint64_t most_ring_files = 32;
/// The preferred size of a ring file. A quiet stream keeps its newest file, so small files save
/// memory. But much of a file would go unused if it held fewer than four packets.
constexpr std::uint64_t best_ring_file = 4 * largest_sub_buffer;
/// lttng.ring_size is divided by the number of running CPUs, or by this if there are more. On a
/// large machine the work is never spread evenly, so a smaller share would be overrun.
constexpr std::uint64_t most_ring_shares = 24;

/// The automatic buffer size plans for twice the present users, and for this many at least. LTTng
/// makes a new user's buffers before clrtap can shrink the session.
constexpr std::uint64_t planned_buffer_users = 8;
/// The automatic ring size plans for one more user than now, and for this many at least. That is
/// fewer, because a ring takes seconds to fill, in which clrtap can shrink the session.
constexpr std::uint64_t planned_ring_users = 4;

/// The most bytes that one stream's buffer may take in the long run.
std::uint64_t buffer_limit(const Settings& settings, const Room& room) {
  const std::uint64_t users = settings.buffer_size ? std::max<std::uint64_t>(room.users, 1)
                                                   : std::max(2 * room.users, planned_buffer_users);
  return room.buffers ? room.buffers->total() / 8 * 3 / users / room.possible_cpus : unlimited;
}

/// The most bytes that one stream's ring may take in the long run. A sender plans for no new users,
/// because the central collector has already set a share aside.
std::uint64_t ring_limit(const Settings& settings, const Room& room) {
  const std::uint64_t users = settings.ring_size || settings.is_sender()
                                  ? std::max<std::uint64_t>(room.users, 1)
                                  : std::max(room.users + 1, planned_ring_users);
  return room.ring ? room.ring->total() / 2 / users / room.running_cpus : unlimited;
}

/// The most bytes that a stream of a new session may take while the old session still exists.
std::uint64_t limit_beside_old(const std::optional<Space>& space, std::uint64_t streams) {
  return space ? space->free / 4 * 3 / std::max<std::uint64_t>(streams, 1) : unlimited;
}

std::uint64_t wanted_buffer(const Settings& settings, const Room& room) {
  const std::uint64_t share = settings.buffer_size.value_or(usual_buffer_size) / room.possible_cpus;
  return std::max(std::bit_floor(share), small_buffer);
}

std::uint64_t wanted_ring(const Settings& settings, const Room& room) {
  return settings.ring_size.value_or(usual_ring_size) /
         std::min(room.running_cpus, most_ring_shares);
}

/// Divides a buffer into sub-buffers and a ring into files.
/// LTTng needs the sub-buffers' size and count to be powers of two, and a ring file to hold one.
Sizes shape(std::uint64_t buffer, std::uint64_t ring, const Room& room) {
  const std::uint64_t for_buffer = std::min(
      std::clamp(buffer / best_sub_buffer_count, small_sub_buffer, largest_sub_buffer), buffer / 8);
  const std::uint64_t sub_buffer =
      std::max({std::bit_floor(std::min(for_buffer, ring / fewest_ring_files)), smallest_sub_buffer,
                room.page_size});
  const std::uint64_t files = std::clamp(ring / best_ring_file, fewest_ring_files, most_ring_files);
  return {.sub_buffer_size = sub_buffer,
          .sub_buffer_count = std::max<std::uint64_t>(std::bit_floor(buffer) / sub_buffer, 4),
          .ring_file_size = std::max(ring / files, sub_buffer),
          .ring_file_count = files};
}

}  // namespace

std::uint64_t Sizes::shared_memory_per_user(const Room& room) const {
  // A stream has one more sub-buffer for its reader, and some pages of counters. The metadata has a
  // small stream of its own.
  const std::uint64_t counters = 4 * room.page_size;
  return ((buffer() + sub_buffer_size + counters) * room.possible_cpus) + (2 * counters);
}

Sizes sizes_for(const Settings& settings, const Room& room) {
  const std::uint64_t buffer =
      std::min({wanted_buffer(settings, room), buffer_limit(settings, room),
                limit_beside_old(room.buffers, (room.users + 1) * room.possible_cpus)});
  const std::uint64_t ring =
      std::min({wanted_ring(settings, room), ring_limit(settings, room),
                limit_beside_old(room.ring, room.users * room.running_cpus)});
  return shape(buffer, ring, room);
}

bool fits_now(const Sizes& sizes, const Room& room) {
  return !room.buffers ||
         sizes.shared_memory_per_user(room) * std::max<std::uint64_t>(room.users, 1) <=
             room.buffers->free;
}

bool is_too_large(const Sizes& current, const Settings& settings, const Room& room) {
  const Sizes next = sizes_for(settings, room);
  return (current.buffer() > 2 * buffer_limit(settings, room) &&
          next.buffer() < current.buffer()) ||
         (current.ring() > ring_limit(settings, room) / 2 * 3 && next.ring() < current.ring());
}

bool is_too_small(const Sizes& current, const Settings& settings, const Room& room) {
  const Sizes next = sizes_for(settings, room);
  return next.buffer() >= 2 * current.buffer() || next.ring() >= 2 * current.ring();
}

std::vector<std::string> sizes_that_do_not_fit(const Settings& settings, const Room& room) {
  std::vector<std::string> sentences;
  const auto add = [&](std::string_view key, std::uint64_t asked, std::string_view place,
                       const Space& space, std::uint64_t allowed) {
    const auto in_mebibytes = [](std::uint64_t size) {
      return static_cast<double>(size) / mebibyte;
    };
    sentences.push_back(fmt::format(
        "{} of {:.0f} MiB does not fit: {} has {:.0f} MiB for clrtap, which allows {:.1f} MiB for "
        "each user while {} run apps",
        key, in_mebibytes(asked), place, in_mebibytes(space.total()), in_mebibytes(allowed),
        std::max<std::uint64_t>(room.users, 1)));
  };
  if (const std::uint64_t limit = buffer_limit(settings, room);
      settings.buffer_size && room.buffers && wanted_buffer(settings, room) > limit) {
    add("lttng.buffer_size", *settings.buffer_size, shared_memory_folder, *room.buffers,
        std::bit_floor(limit) * room.possible_cpus);
  }
  if (const std::uint64_t limit = ring_limit(settings, room);
      settings.ring_size && room.ring && wanted_ring(settings, room) > limit) {
    add("lttng.ring_size", *settings.ring_size,
        settings.is_sender() ? "the collector" : settings.relay_directory.string(), *room.ring,
        limit * std::min(room.running_cpus, most_ring_shares));
  }
  return sentences;
}

}  // namespace clrtap::lttng
