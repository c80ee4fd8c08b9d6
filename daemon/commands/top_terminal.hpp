#pragma once

#include <termios.h>

#include <csignal>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/time.hpp"

namespace clrtap::commands {

/// Takes over the terminal's screen and keyboard, and restores them when destroyed.
class Terminal {
 public:
  struct Size {
    std::size_t width = 0;
    std::size_t height = 0;
  };

  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  [[nodiscard]] static Size size();
  /// The terminal cuts lines that are too long.
  static void draw(const std::vector<std::string>& lines);
  /// Waits for keys, a change of size or `limit`. Returns the bytes typed, or nothing when it is
  /// time to stop: on a signal, or when the terminal has gone.
  std::optional<std::string> wait(Nanos limit);

 private:
  void take_over();
  void hand_back();

  termios original_{};
  sigset_t original_signals_{};
  FileDescriptor signals_;
};

}  // namespace clrtap::commands
