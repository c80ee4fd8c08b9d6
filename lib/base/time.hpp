#pragma once

#include <chrono>
#include <cstdint>
#include <limits>

namespace clrtap {

/// A span, or an instant on a host's CLOCK_MONOTONIC, which is the clock of its LTTng events.
using Nanos = std::uint64_t;

constexpr Nanos microsecond = 1'000;
constexpr Nanos millisecond = 1'000'000;
constexpr Nanos second = 1'000'000'000;
constexpr Nanos minute = 60 * second;
constexpr Nanos never = std::numeric_limits<Nanos>::max();

constexpr double in_seconds(Nanos span) { return static_cast<double>(span) / second; }

/// `a - b`, or zero if `b` is the larger.
constexpr std::uint64_t saturating_sub(std::uint64_t a, std::uint64_t b) {
  return a > b ? a - b : 0;
}

/// The span from `start` to `end`, or zero if they are the wrong way round.
constexpr Nanos elapsed(Nanos start, Nanos end) { return saturating_sub(end, start); }

constexpr std::chrono::nanoseconds as_duration(Nanos span) {
  return std::chrono::nanoseconds{static_cast<std::int64_t>(span)};
}

template <class Clock>
Nanos now_on() {
  return static_cast<Nanos>(std::chrono::nanoseconds{Clock::now().time_since_epoch()}.count());
}

inline Nanos monotonic_now() { return now_on<std::chrono::steady_clock>(); }
inline Nanos unix_now() { return now_on<std::chrono::system_clock>(); }

}  // namespace clrtap
