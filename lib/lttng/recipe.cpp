#include "lttng/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "support/hash.hpp"

namespace clrtap::lttng {
namespace {

/// Each live tick uses up a sub-buffer however little it holds, so many small ones suit best.
constexpr std::uint64_t fewest_sub_buffers = 16;
/// An event that does not fit in a sub-buffer is lost. 64 KiB is also the largest page on arm64.
constexpr std::uint64_t smallest_sub_buffer = std::uint64_t{64} * 1024;
/// A packet is a sub-buffer, and is decoded fastest while it fits in the CPU's cache.
constexpr std::uint64_t largest_sub_buffer = std::uint64_t{512} * 1024;
/// The relay overwrites a file at a time, so seven eighths of the ring are always there.
constexpr std::uint64_t fewest_ring_files = 8;
/// A quiet stream keeps its newest file, so small ones save memory. Below four packets' size, much
/// of each would go unused.
constexpr std::uint64_t best_ring_file = 4 * largest_sub_buffer;
constexpr std::uint64_t most_ring_files = 32;
/// On a large machine the work is never spread evenly, so a CPU gets at least this share.
constexpr std::uint64_t most_ring_shares = 24;

}  // namespace

std::uint64_t Recipe::fingerprint() const {
  std::string text = fmt::format("{} {} {} {} {} {}", relay_url, live_timer, sub_buffer_size,
                                 sub_buffer_count, ring_file_size, ring_file_count);
  for (const auto& [name, filter] : tracepoints) {
    text += fmt::format(" {}({})", name, filter);
  }
  return stable_hash(text);
}

Recipe make_recipe(const Settings& settings, clr::Families families, unsigned cpus) {
  const Relay& relay = settings.relay;
  const std::uint64_t buffer = std::bit_floor(settings.buffer_size / cpus);
  const std::uint64_t sub_buffer =
      std::clamp(buffer / fewest_sub_buffers, smallest_sub_buffer, largest_sub_buffer);
  const std::uint64_t ring = settings.ring_size / std::min<std::uint64_t>(cpus, most_ring_shares);
  const std::uint64_t ring_files =
      std::clamp(ring / best_ring_file, fewest_ring_files, most_ring_files);
  return {.relay_url = fmt::format("{}://{}:{}:{}",
                                   relay.host.find(':') == std::string::npos ? "net" : "net6",
                                   relay.live().url_host(), relay.control_port, relay.data_port),
          .live_timer = settings.live_timer,
          .sub_buffer_size = sub_buffer,
          .sub_buffer_count = std::max<std::uint64_t>(buffer / sub_buffer, fewest_sub_buffers / 2),
          .ring_file_size = std::max(ring / ring_files, sub_buffer),
          .ring_file_count = ring_files,
          .tracepoints = clr::tracepoints_for(families)};
}

}  // namespace clrtap::lttng
