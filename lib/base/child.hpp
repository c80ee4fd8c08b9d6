#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace clrtap {

/// The descriptors that become a new program's standard streams. It inherits no others.
struct Streams {
  int input = STDIN_FILENO;
  int output = STDOUT_FILENO;
  int errors = STDERR_FILENO;
};

/// Starts a program, found through PATH, with no shell. The program gets its own session, so Ctrl-C
/// does not reach it and its pid is also its process group's id. Throws std::system_error.
pid_t start_program(std::vector<std::string> words, Streams streams);

/// A child process that poll() kills once it has run for `time_limit`. No method blocks.
class Child {
 public:
  Child(std::vector<std::string> words, Streams streams, Nanos time_limit)
      : pid_{start_program(std::move(words), streams)}, deadline_{monotonic_now() + time_limit} {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// Returns nullopt while the child runs. Then kills the rest of the child's process group and
  /// returns what went wrong, or empty text for success. Do not call poll() again after that.
  std::optional<std::string> poll();

 private:
  pid_t pid_;
  Nanos deadline_;
  bool timed_out_ = false;
};

}  // namespace clrtap
