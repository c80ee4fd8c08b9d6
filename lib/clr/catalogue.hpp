#pragma once

// The one list of the runtime's events that clrtap reads. The LTTng session's tracepoints, the
// keywords that apps are started with and the requests for EventPipe sessions all follow from it.

#include <span>
#include <string>
#include <vector>

#include "clr/events.hpp"
#include "clr/families.hpp"

namespace clrtap::clr {

constexpr std::string_view runtime_provider = "Microsoft-Windows-DotNETRuntime";

/// The runtime writes an event only if the event's keyword is enabled at the event's level or
/// higher.
namespace keyword {
constexpr std::uint64_t gc = 0x1;
constexpr std::uint64_t loader = 0x8;
constexpr std::uint64_t jit = 0x10;
constexpr std::uint64_t contention = 0x4000;
constexpr std::uint64_t exception = 0x8000;
constexpr std::uint64_t threading = 0x10000;
}  // namespace keyword
enum Level : std::uint8_t { error_level = 2, info_level = 4, verbose_level = 5 };

/// An event, as the runtime's manifest (ClrEtwAll.man) describes it.
struct EventType {
  struct Versions {
    unsigned oldest = 0;          // The first version with the fields that clrtap reads.
    unsigned newest = oldest;     // LTTng has a tracepoint for each; EventPipe takes any later one.
    unsigned live_from = oldest;  // Tracepoints of earlier versions are read only from recordings.
  };

  std::string_view name;  // LTTng sends this, with the version appended.
  std::uint32_t id = 0;   // EventPipe sends this.
  Versions versions;
  /// A default-constructed payload of this event's type.
  Payload blank;
  /// The metric families that use this event.
  Families feeds;
  std::uint64_t keyword = 0;
  Level level = info_level;

  template <class Event>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Event>(blank);
  }
};

std::span<const EventType> event_types();

/// The type of a tracepoint that is named "provider:event", or null if clrtap does not read it.
/// With `live_only`, also null for one that clrtap reads only from recordings.
const EventType* find_event_type(std::string_view tracepoint, bool live_only = false);

struct Tracepoint {
  std::string name;
  std::string filter;
};

/// What an LTTng session must enable for these families.
std::vector<Tracepoint> tracepoints_for(Families families);

}  // namespace clrtap::clr
