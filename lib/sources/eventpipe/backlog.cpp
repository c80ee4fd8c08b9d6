#include "sources/eventpipe/backlog.hpp"

#include <algorithm>
#include <utility>

namespace clrtap::eventpipe {
namespace {

/// The runtime gives a thread chunks of 100 KiB, then 200 KiB, 300 KiB and so on, up to 1 MiB.
constexpr std::size_t first_chunk = std::size_t{100} * 1024;
constexpr std::size_t largest_chunk = std::size_t{1024} * 1024;

/// The bytes that the runtime buffers beside each payload. .NET 6 adds room for a stack of 100
/// frames.
constexpr std::size_t event_header = 96;
constexpr std::size_t fixed_stack = 800;
/// The bytes that netperf adds to each record in the stream.
constexpr std::size_t record_header = 60;

}  // namespace

Backlog::Backlog(std::size_t buffer_size, unsigned major_version)
    : capacity_{buffer_size / 8 * 7},
      event_overhead_{event_header + (major_version <= 6 ? fixed_stack : 0)} {}

bool Backlog::on_event(Share& share, const Record& record, Nanos written, Nanos arrived) {
  if (std::exchange(flush_, record.flush) != record.flush) {
    // A flush of less than a block has freed its chunks before it can wait for the socket.
    const bool was_long = std::exchange(flush_size_, 0) >= full_block_size;
    overlap_end_ = was_long ? last_arrival_ : 0;
    held_before_ = std::exchange(held_, 0);
  }
  last_arrival_ = arrived;
  const bool overlaps = written < overlap_end_;
  if (share.flush != flush_) {
    const bool still_has_a_chunk = overlaps && share.flush + 1 == flush_;
    share = {.flush = flush_, .chunks = still_has_a_chunk ? 1U : 0U};
  }
  const auto next_chunk = [&] { return std::min((share.chunks + 1) * first_chunk, largest_chunk); };
  const std::size_t size = record.payload.size() + record.stack_size;
  flush_size_ += size + record_header;
  const std::size_t needed = size + event_overhead_;
  if (share.room < needed) {
    share.room = std::max(next_chunk(), needed);
    ++share.chunks;
    held_ += share.room;
  }
  share.room -= needed;
  const std::size_t about_to_take = share.room < needed ? next_chunk() : 0;
  return held_ + (overlaps ? held_before_ : 0) + about_to_take > capacity_;
}

}  // namespace clrtap::eventpipe
