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
  /// Nothing is read from it. Managed code sends its thread-pool and Lock events, to LTTng too,
  /// only while some EventPipe session has their keywords on. It also keeps the GC's events on.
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
  /// A session that must be running while the first of those start, one by one, if LTTng is to miss
  /// none of the GC's events.
  std::optional<Request> opener;
  ipc::SessionOptions options;
  bool operator==(const Plan&) const = default;
};

Plan plan_for(sources::Share share, clr::Families families, const ipc::SessionOptions& options);

/// Fills in a payload, whose text lives in `scratch`. False if the bytes are too few.
using PayloadReader = bool (*)(std::string_view bytes, std::size_t pointer_size,
                               clr::Payload& payload, std::string& scratch);

/// Null if a stream in this role takes nothing from the class.
PayloadReader reader_for(const EventClass& event_class, Role role);

}  // namespace clrtap::eventpipe
