#pragma once

#include <array>
#include <cstdint>

#include "bridge/system.hpp"

namespace clrtap::bridge {

/// The file in /dev/shm on whose first word a listener thread of UST sleeps while it has no session
/// daemon. The daemon sets that word as it starts.
class WaitFile {
 public:
  enum class Owner : std::uint8_t { everyone, user };
  enum class State : std::uint8_t {
    ready,
    rejected,   // UST would notice that it cannot use the file, and do without that daemon.
    dangerous,  // UST would hang on the file, which is a pipe or a device.
    no_room,    // The file has no page, so UST would die of SIGBUS as it read the word.
  };

  explicit WaitFile(Owner owner);

  /// Creates the file if need be, and makes sure that it has its page.
  State prepare();
  [[nodiscard]] const char* path() const { return path_.data(); }

  /// Call it once UST is loaded. The functions below do nothing until then. They put a private page
  /// in the place of UST's mapping, so they need no right to the file and affect no other app.
  void find_ust_mapping();
  /// Makes the listener sleep once it has lost its connection, even though its daemon is there.
  void hold_listener();
  /// Makes the listener connect, for when the daemon cannot reach this file, as in a container.
  void wake_listener();
  /// Leaves the listener to its daemon again.
  void restore();

 private:
  [[nodiscard]] bool create() const;
  bool set_private_word(std::int32_t value);

  Owner owner_;
  std::array<char, 64> path_{};
  MappedPage page_;
  void* ust_mapping_ = nullptr;
  bool is_private_ = false;
};

}  // namespace clrtap::bridge
