#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "base/time.hpp"

namespace clrtap {

/// A rate limit for the log. Each distinct line passes once a minute. Beyond 200 distinct lines in
/// a minute, new lines are dropped and counted.
class RepeatFilter {
 public:
  static constexpr std::size_t max_lines = 200;

  /// Returns the text to log, with the number of repeats held back, or nullopt to suppress the
  /// line.
  std::optional<std::string> pass(const std::string& line, Nanos now) {
    if (!seen_.contains(line) && !make_room(now)) {
      ++dropped_;
      return std::nullopt;
    }
    Seen& seen = seen_[line];
    if (now < seen.quiet_until) {
      ++seen.held_back;
      return std::nullopt;
    }
    const std::uint64_t held_back = seen.held_back;
    seen = {.quiet_until = now + minute, .held_back = 0};
    return held_back == 0 ? line : line + " (and " + std::to_string(held_back) + " times before)";
  }

  /// How many lines were dropped at the limit since the last call. No later line will mention them.
  std::uint64_t take_dropped() { return std::exchange(dropped_, 0); }

 private:
  struct Seen {
    Nanos quiet_until = 0;
    std::uint64_t held_back = 0;
  };

  bool make_room(Nanos now) {
    if (seen_.size() >= max_lines) {
      std::erase_if(seen_, [&](const auto& entry) {
        const bool has_expired = now >= entry.second.quiet_until;
        dropped_ += has_expired ? entry.second.held_back : 0;
        return has_expired;
      });
    }
    return seen_.size() < max_lines;
  }

  std::map<std::string, Seen> seen_;
  std::uint64_t dropped_ = 0;
};

}  // namespace clrtap
