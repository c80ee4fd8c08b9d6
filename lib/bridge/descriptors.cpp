#include "bridge/descriptors.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "bridge/system.hpp"

namespace clrtap::bridge::descriptors {
namespace {

rlimit limits() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit;
}

int soft_limit() { return static_cast<int>(std::min<rlim_t>(limits().rlim_cur, INT_MAX)); }

/// One more than the highest number in a list such as "0-3,8-11".
int count_possible_cpus() {
  std::array<char, 256> text{};
  if (!read_text("/sys/devices/system/cpu/possible", text)) {
    return static_cast<int>(::sysconf(_SC_NPROCESSORS_CONF));
  }
  const char* last = text.data();
  for (const char& character : text) {
    last = character == '-' || character == ',' ? &character + 1 : last;
  }
  return static_cast<int>(std::strtol(last, nullptr, 10)) + 1;
}

/// Remembered, because it is also needed when no file can be opened.
int possible_cpus() {
  static constinit std::atomic<int> count = 0;
  if (count == 0) {
    count = count_possible_cpus();
  }
  return count;
}

}  // namespace

int for_a_session() { return (2 * possible_cpus()) + 1; }

int for_connecting() { return for_a_session() + possible_cpus() + 6; }

bool are_free(int count) {
  // The kernel gives out the lowest free number, so the search starts at the top.
  std::array<pollfd, 128> batch{};
  for (int end = soft_limit(); end > 0 && count > 0;) {
    const auto size = static_cast<std::size_t>(std::min<int>(end, batch.size()));
    const std::span entries{batch.data(), size};
    for (pollfd& entry : entries) {
      entry = {.fd = --end};
    }
    ::poll(entries.data(), entries.size(), 0);
    count -= static_cast<int>(std::ranges::count(entries, POLLNVAL, &pollfd::revents));
  }
  return count <= 0;
}

int upper_bound() {
  constexpr std::array key = std::to_array("\nFDSize:");
  std::array<char, 512> text{};
  if (read_text("/proc/self/status", text)) {
    if (const char* line = std::strstr(text.data(), key.data())) {
      return static_cast<int>(std::strtol(line + key.size() - 1, nullptr, 10));
    }
  }
  constexpr int most_searched = 1 << 20;
  return std::min(soft_limit(), most_searched);
}

void raise_limit() {
  rlimit limit = limits();
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

void cap_huge_limit() {
  constexpr rlim_t cap = rlim_t{1} << 24;
  if (const rlimit limit = limits(); limit.rlim_max > cap) {
    const rlimit capped{.rlim_cur = std::min(limit.rlim_cur, cap), .rlim_max = cap};
    ::setrlimit(RLIMIT_NOFILE, &capped);
  }
}

}  // namespace clrtap::bridge::descriptors
