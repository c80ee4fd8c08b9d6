#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clr/events.hpp"
#include "clr/families.hpp"

namespace clrtap::clr {

/// A tracepoint that clrtap can read.
struct EventType {
  std::string_view name;  // Without the provider.
  Payload blank;
  Families feeds;
  bool live = true;  // If not, it is read from recordings but never enabled.
};

/// Null for a tracepoint that feeds no metric. `name` is as a trace has it: "provider:event".
const EventType* find_event_type(std::string_view name);

struct Tracepoint {
  std::string name;
  std::string filter;
};

/// What a session must enable for these families.
std::vector<Tracepoint> tracepoints_for(Families families);

}  // namespace clrtap::clr
