// Findings from the status that the bridge publishes as the name of its thread.

#include <fmt/core.h>

#include <thread>

#include "doctor/app.hpp"
#include "sources/lttng/delivery/roll_call.hpp"

namespace clrtap::doctor {
namespace {

using bridge::Trouble;

std::optional<Trouble> trouble_of(const App& app) {
  return inspect::bridge_status(app.sighting()).value_or(inspect::BridgeStatus{}).trouble;
}

}  // namespace

bool check_bridge(const App& app, Report& report) {
  const std::optional<Trouble> trouble = trouble_of(app);
  const std::string_view cause = lttng::describe_silence(trouble);
  const std::string shared_memory = shell_word(app.file("/dev/shm").string());
  if (trouble == Trouble::unknown_runtime) {
    report.finding("runtime-unknown", cause, "upgrade clrtap, or cover it with diagnostics.attach");
  } else if (trouble == Trouble::no_ust) {
    report.finding("bridge-not-loadable", cause, "install liblttng-ust.so.1 where it runs");
  } else if (trouble == Trouble::no_shared_memory) {
    report.finding("app-shm-full", cause,
                   "make room in " + shared_memory + "; it needs no restart");
  } else if (trouble == Trouble::bad_wait_file) {
    report.finding(
        "app-wait-file-broken", cause,
        fmt::format("remove or unmount whichever of {}/lttng-ust-wait-* is no plain file",
                    shared_memory));
  } else if (trouble == Trouble::no_descriptors) {
    report.finding("out-of-descriptors", cause,
                   fmt::format("prlimit --pid {} --nofile=65536  # and raise its LimitNOFILE=",
                               app.sighting().pid));
  } else {
    return true;
  }
  return false;
}

bool check_connection(const App& app, Nanos deadline, Report& report) {
  // The bridge of an app that has just started, or whose session has, needs a moment to notice.
  constexpr Nanos step = 250 * millisecond;
  while (trouble_of(app) && monotonic_now() < deadline) {
    std::this_thread::sleep_for(as_duration(step));
  }
  const std::optional<Trouble> trouble = trouble_of(app);
  if (trouble == Trouble::no_buffers) {
    report.finding("no-buffers", lttng::describe_silence(trouble),
                   "make room in /dev/shm, or see the session daemon's log; it needs no restart");
  } else if (trouble) {
    report.finding("not-connected", lttng::describe_silence(trouble),
                   "let its user open the session daemon's socket; it tries again by itself");
  }
  return !trouble;
}

}  // namespace clrtap::doctor
