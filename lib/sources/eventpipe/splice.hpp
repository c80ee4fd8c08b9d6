#pragma once

#include "sources/eventpipe/writers.hpp"

namespace clrtap::eventpipe {

/// Decides which of a new session's events its predecessor has not counted.
///
/// A thread writes an event to each session in turn, and each copy gets its own timestamp, so the
/// two copies can fall on either side of the cut. The old session counts its copies from before the
/// cut. For each thread, the new session starts just after the last event that the old one counted.
struct Splice {
  Nanos both_since = 0;  // Both sessions were recording from here on.
  Nanos cut = 0;
  bool new_is_written_first = false;
  Writers old_writers;

  /// `previous` is the time of the same thread's event before this one in the new session.
  [[nodiscard]] bool is_new(std::uint64_t writer, Nanos time, Nanos previous) const {
    const auto old = old_writers.find(writer);
    const Nanos last_counted = old == old_writers.end() ? 0 : old->second.last_time;
    if (new_is_written_first) {
      return time > last_counted;
    }
    // The last counted event's new copy, if it has one, is the first to come after the old copy.
    return time >= cut && (last_counted < both_since || previous > last_counted);
  }
};

}  // namespace clrtap::eventpipe
