#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "base/time.hpp"
#include "sources/eventpipe/backlog.hpp"
#include "sources/eventpipe/last_throw.hpp"

namespace clrtap::eventpipe {

/// A stream's state for one thread that writes events.
struct Writer {
  std::uint32_t sequence = 0;
  Nanos last_time = 0;  // The time of the thread's last event, before the cut if there is one.
  LastThrow last_throw;
  Backlog::Share share;

  /// Notes an event's number, and returns how many were dropped just before it.
  std::uint32_t on_event(std::uint32_t number) {
    // Numbers wrap round. One that goes back belongs to a new thread with an old id.
    const std::uint32_t skipped = number - 1 - std::exchange(sequence, number);
    return is_ahead(skipped) ? skipped : 0;
  }

  /// Notes a number that the thread is known to have reached, and returns how many never came.
  std::uint32_t on_reached(std::uint32_t number) {
    const std::uint32_t missing = number - sequence;
    if (!is_ahead(missing)) {
      return 0;
    }
    sequence = number;
    return missing;
  }

 private:
  static bool is_ahead(std::uint32_t distance) { return distance < 1U << 31U; }
};

/// Keyed by thread id. The app chooses the ids, so this is a tree: chosen collisions could make a
/// hash table slow.
using Writers = std::map<std::uint64_t, Writer>;

}  // namespace clrtap::eventpipe
