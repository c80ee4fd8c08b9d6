#pragma once

// How the bridge tells clrtap whether an app's events can arrive. Both sides include this file, and
// a running app keeps its bridge through an upgrade, so names may be added but never changed.
//
// The bridge keeps one thread in the app, and that thread's name is its status. Every user can read
// the name in /proc, also from outside a container, and setting it needs no memory, descriptor or
// daemon. While the bridge knows of no trouble, the name ends in a random id of 8 hex digits. The
// thread sends the same id through LTTng as a heartbeat, which proves that events do arrive.

#include <array>
#include <cstdint>
#include <string_view>

namespace clrtap::bridge {

constexpr std::string_view thread_prefix = "clrtap:";

/// Why the bridge cannot record the app's events.
enum class Trouble : std::uint8_t {
  unknown_runtime,   // The runtime's tracepoints are not laid out as in any known version.
  no_ust,            // LTTng-UST's libraries cannot be loaded.
  no_shared_memory,  // /dev/shm has no page for LTTng-UST's wait file.
  bad_wait_file,     // That file is something else, such as a folder, or cannot be opened.
  no_descriptors,    // The app has too few file descriptors to spare.
  no_daemon,         // No session daemon can be reached.
  daemon_hung,       // The session daemon takes connections and does not answer.
  no_buffers,        // The session daemon has answered, but no session has buffers for the app.
};
/// What follows `thread_prefix`, for each Trouble. A thread's name has 15 bytes at most.
constexpr auto trouble_names = std::to_array<std::string_view>(
    {"runtime?", "no-ust", "no-shm", "bad-wait", "no-files", "no-sock", "waiting", "no-bufs"});

/// The heartbeat has two unsigned fields. `id`, of 32 bits, is the one in the thread's name.
/// `missed_since`, of 64, is zero unless events may have gone unrecorded since the previous
/// heartbeat. It is then the time on the trace's clock from which they may have.
constexpr std::string_view heartbeat_tracepoint = "clrtap:heartbeat";
/// Heartbeats are sent at multiples of this on the trace's clock, so that all the apps' share a
/// packet. One is also sent as soon as a trouble has passed.
constexpr std::uint64_t heartbeat_seconds = 5;

}  // namespace clrtap::bridge
