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

/// Starts a program, found through PATH, with no shell. It gets a session of its own, so Ctrl-C
/// passes it by and its pid names a group. Throws std::system_error.
pid_t start_program(std::vector<std::string> words, Streams streams);

/// A program that has only so long. No method waits.
class Child {
 public:
  Child(std::vector<std::string> words, Streams streams, Nanos time_limit)
      : pid_{start_program(std::move(words), streams)}, deadline_{monotonic_now() + time_limit} {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// Nothing while it runs. Then, once, what went wrong, which is empty for a success. The rest of
  /// its group ends with it.
  std::optional<std::string> poll();

 private:
  pid_t pid_;
  Nanos deadline_;
  bool timed_out_ = false;
};

}  // namespace clrtap
