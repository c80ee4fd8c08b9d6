#pragma once

// Which events to ask a runtime for, and how to read those that come.

#include <vector>

#include "clr/events.hpp"
#include "clr/families.hpp"
#include "sources/eventpipe/ipc.hpp"
#include "sources/eventpipe/nettrace.hpp"
#include "sources/sink.hpp"

namespace clrtap::eventpipe {

/// What a stream is for.
enum class Role : std::uint8_t {
  recording,  // A file, with whatever it holds.
  live,       // The sink decides which of its events count.
  /// A session that only keeps events enabled; its own events are ignored. Managed code sends its
  /// thread-pool and Lock events, even to LTTng, only while some EventPipe session enables their
  /// keywords. The gate also keeps the GC's events on.
  gate,
};

struct Request {
  Role role = Role::live;
  std::vector<ipc::Provider> providers;
  bool operator==(const Request&) const = default;
};

/// How often the runtime polls its counters.
constexpr Nanos poll_interval = second;

/// What is asked of a runtime.
struct Plan {
  sources::Share share = sources::Share::supplement;
  std::vector<Request> requests;  // The one that carries exceptions is first.
  /// A temporary session that keeps the GC's events on while `requests` start one by one, so that
  /// LTTng misses none of them.
  std::optional<Request> opener;
  ipc::SessionOptions options;
  bool operator==(const Plan&) const = default;
};

Plan plan_for(sources::Share share, clr::Families families, const ipc::SessionOptions& options);

/// Fills in a payload, whose text lives in `scratch`. False if the bytes are too few.
using PayloadReader = bool (*)(std::string_view bytes, std::size_t pointer_size,
                               clr::Payload& payload, std::string& scratch);

/// The reader for an event class, or null if a stream in this role ignores the class.
PayloadReader reader_for(const EventClass& event_class, Role role);

}  // namespace clrtap::eventpipe
