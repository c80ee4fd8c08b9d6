#pragma once

#include <cstddef>
#include <cstdint>

#include "sources/eventpipe/nettrace.hpp"

namespace clrtap::eventpipe {

/// Estimates when a session's buffer in the app may have been full, for a stream without sequence
/// numbers. The number of dropped events cannot be known.
///
/// The buffer held all the events of one flush at once, plus those written while that flush was
/// under way. The estimate adds up the chunks that ep-buffer-manager.c in dotnet/runtime allocates
/// for those events' threads.
class Backlog {
 public:
  /// The chunks that one thread used in its latest flush.
  struct Share {
    std::uint64_t flush = 0;
    std::size_t chunks = 0;
    std::size_t room = 0;  // Free bytes in the last chunk.
  };

  Backlog(std::size_t buffer_size, unsigned major_version);

  /// Whether the buffer was full after this event, or so nearly that it may have been. `written`
  /// and `arrived` are on one clock.
  bool on_event(Share& share, const Record& record, Nanos written, Nanos arrived);

 private:
  std::size_t capacity_;
  std::size_t event_overhead_;
  std::uint64_t flush_ = 0;
  std::size_t flush_size_ = 0;
  Nanos last_arrival_ = 0;
  std::size_t held_ = 0;
  /// Bytes held by the previous flush, which ran until `overlap_end_`.
  std::size_t held_before_ = 0;
  Nanos overlap_end_ = 0;
};

}  // namespace clrtap::eventpipe
