#pragma once

#include <cstdint>

#include "bridge/system.hpp"

namespace clrtap::bridge {

/// Decides how long to wait for a session daemon. The daemon serves one app at a time, so an app in
/// its queue cannot tell by itself whether it is busy or hung. The app that is being served
/// therefore tells the others, by waking a futex in a file that they all map.
class Patience {
 public:
  static constexpr Nanos slice = 40 * millisecond;
  /// A daemon counts as hung after this many slices in a row without progress.
  static constexpr int quiet_slices = 7;

  /// Ends after `limit` whatever the progress.
  explicit Patience(Nanos limit) : deadline_{now() + limit} {}

  /// Chooses the file, unless one has been chosen. It is neither read nor written.
  void meet_others_at(const char* path);

  /// Waits for a slice, or until another app tells of progress. False once it is time to give up.
  bool wait();
  void note_progress() { quiet_ = 0; }
  /// Also ends a wait() in this app.
  void tell_others() const;

 private:
  bool shared_memory_has_grown();

  Nanos deadline_;
  int quiet_ = 0;
  MappedPage meeting_place_;
  std::uint64_t least_free_bytes_ = 0;
};

}  // namespace clrtap::bridge
