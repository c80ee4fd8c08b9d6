#include "bridge/trace_clock.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "bridge/ust.hpp"

namespace clrtap::bridge::trace_clock {
namespace {

/// Global because UST's clock callback has no argument.
std::atomic<Nanos> correction = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/// The file starts with "monotonic SECONDS NANOSECONDS".
std::optional<Nanos> read_offset(const char* path) {
  std::array<char, 128> text{};
  char* rest = read_text(path, text) ? std::strchr(text.data(), ' ') : nullptr;
  if (rest == nullptr) {
    return std::nullopt;
  }
  const Nanos seconds = std::strtoll(rest, &rest, 10);
  return (seconds * second) + std::strtoll(rest, nullptr, 10);
}

Nanos app_offset() { return read_offset("/proc/self/timens_offsets").value_or(0); }

/// prepare-app.sh leaves this mark beside the bridge when the whole host is in a time namespace.
bool is_host_shifted() {
  Dl_info bridge{};
  const char* name =
      ::dladdr(&correction, &bridge) != 0 ? std::strrchr(bridge.dli_fname, '/') : nullptr;
  if (name == nullptr) {
    return false;
  }
  std::array<char, PATH_MAX> mark{};
  std::snprintf(mark.data(), mark.size(), "%.*s/host-clock-is-shifted",
                static_cast<int>(name - bridge.dli_fname), bridge.dli_fname);
  return ::access(mark.data(), F_OK) == 0;
}

Nanos correction_for(pid_t daemon) {
  const Nanos own = app_offset();
  if (daemon == 0) {
    return own == 0 || is_host_shifted() ? 0 : -own;
  }
  std::array<char, 48> path{};
  std::snprintf(path.data(), path.size(), "/proc/%d/timens_offsets", daemon);
  return read_offset(path.data()).value_or(own) - own;
}

}  // namespace

bool is_app_shifted() { return app_offset() != 0; }

void follow(pid_t pid) {
  correction = correction_for(pid);
  if (correction != 0) {
    // UST refuses all of these once it has an override, be it this one or a user's plugin.
    ust.set_clock_reader([] { return static_cast<std::uint64_t>(from_app_time(now())); });
    ust.set_clock_frequency([] { return static_cast<std::uint64_t>(second); });
    ust.set_clock_name([] { return "monotonic"; });
    ust.set_clock_description([] { return "The session daemon's monotonic clock"; });
    ust.override_clock();
  }
}

Nanos from_app_time(Nanos time) { return time + correction.load(std::memory_order_relaxed); }

}  // namespace clrtap::bridge::trace_clock
