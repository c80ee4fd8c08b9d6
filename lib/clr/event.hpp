#pragma once

#include <compare>
#include <cstdint>

#include "base/time.hpp"
#include "clr/events.hpp"

namespace clrtap {
class Archive;
}

namespace clrtap::clr {

/// A host's position in the process table's list of hosts.
using HostId = std::uint32_t;
/// In the daemon, the machine that clrtap runs on.
constexpr HostId local_host = 0;

struct ProcessKey {
  std::uint64_t pid_namespace = 0;  // The namespace's inode, or zero if it was not recorded.
  std::uint32_t pid = 0;            // Within that namespace.
  HostId host = 0;

  auto operator<=>(const ProcessKey&) const = default;
  void persist(Archive& archive);
};

/// How an event has reached clrtap. A running process can send the same event both ways.
enum class Transport : std::uint8_t {
  trace,        // An LTTng session, or any recording.
  diagnostics,  // An EventPipe session on the process's diagnostics socket.
};

/// Where and when an event happened.
struct Origin {
  static constexpr std::uint32_t unknown_user = ~std::uint32_t{0};

  ProcessKey process;
  std::uint32_t thread = 0;
  std::uint32_t user = unknown_user;
  Nanos time = 0;
  /// For an ordered event: no event was lost between this time and `time`.
  Nanos unbroken_since = 0;
  Transport transport = Transport::trace;

  /// Whether this event may be paired with one that happened at `earlier`.
  [[nodiscard]] bool follows(Nanos earlier) const {
    return earlier >= unbroken_since && earlier <= time;
  }
};

struct Event {
  Origin origin;
  Payload payload;

  /// Only for ordered events.
  void persist(Archive& archive);
};

/// What a source delivers to.
class EventSink {
 public:
  virtual void on_event(const Event& event) = 0;
  /// Every event of `host` before `time` has been delivered, or is lost.
  virtual void on_progress(HostId host, Nanos time) = 0;

 protected:
  ~EventSink() = default;
};

}  // namespace clrtap::clr
