#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clrtap {

/// Why events are, or may be, missing for a while.
enum class Gap : std::uint8_t {
  buffer_overflow,
  ring_overrun,
  stalled_buffer,
  relay_lost,
  session_daemon_lost,
  session_lost,
  bad_data,
  restart,
  checkpoint_unusable,
  diagnostics_overflow,
  diagnostics_lost,
  no_buffers,
  silent_process,
};
constexpr auto gap_names = std::to_array<std::string_view>(
    {"buffer_overflow", "ring_overrun", "stalled_buffer", "relay_lost", "session_daemon_lost",
     "session_lost", "bad_data", "restart", "checkpoint_unusable", "diagnostics_overflow",
     "diagnostics_lost", "no_buffers", "silent_process"});

/// Why something that reached clrtap was turned away or thrown out.
enum class Drop : std::uint8_t {
  malformed_event,
  process_limit,
  graphite_queue_full,
  relay_bad_data,
  http_bad_request,
  http_timeout,
  http_overload,
  checkpoint_write_failed,
  config_refused,
  diagnostics_bad_data,
  diagnostics_refused,
  host_limit,
  graphite_address_removed,
};
constexpr auto drop_names = std::to_array<std::string_view>(
    {"malformed_event", "process_limit", "graphite_queue_full", "relay_bad_data",
     "http_bad_request", "http_timeout", "http_overload", "checkpoint_write_failed",
     "config_refused", "diagnostics_bad_data", "diagnostics_refused", "host_limit",
     "graphite_address_removed"});

/// Where every stage reports what it handled and what it lost.
class Health {
 public:
  virtual void on_read(std::uint64_t events, std::uint64_t bytes) = 0;
  virtual void on_lost(std::uint64_t events, std::uint64_t packets) = 0;
  virtual void on_gap(Gap reason) = 0;
  virtual void on_drop(Drop reason, std::uint64_t count) = 0;

 protected:
  ~Health() = default;
};

}  // namespace clrtap
