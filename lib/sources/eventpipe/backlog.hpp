#pragma once

#include <cstddef>
#include <cstdint>

#include "sources/eventpipe/nettrace.hpp"

namespace clrtap::eventpipe {

/// Tells when a session's buffer in the app may have been full, for a stream without sequence
/// numbers. It cannot tell how many events were then dropped.
///
/// The app held all the events of one flush at once, and also those that it wrote while that flush
/// was under way. This adds up the chunks that ep-buffer-manager.c in dotnet/runtime gives their
/// threads.
class Backlog {
 public:
  /// What one thread has taken during its latest flush.
  struct Share {
    std::uint64_t flush = 0;
    std::size_t chunks = 0;
    std::size_t room = 0;  // In the last of them.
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
  std::size_t held_before_ = 0;  // By the previous flush, which was under way until `overlap_end_`.
  Nanos overlap_end_ = 0;
};

}  // namespace clrtap::eventpipe
