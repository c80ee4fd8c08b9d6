#pragma once

#include <cstdint>

#include "bridge/ust.hpp"

namespace clrtap::bridge {

/// The bridge's own tracepoint; status.hpp says what it carries. UST keeps pointers into it.
class Heartbeat {
 public:
  /// Describes the tracepoint to UST, once. That may wait for the session daemon.
  void attach();

  [[nodiscard]] bool is_wanted() const { return is_recorded(tracepoint_); }

  /// False unless each session that wants the event, and at least one, had room for it.
  bool send(std::uint32_t id, std::uint64_t missed_since);

 private:
  lttng_ust_tracepoint tracepoint_{};
  lttng_ust_tracepoint* list_ = nullptr;
};

}  // namespace clrtap::bridge
