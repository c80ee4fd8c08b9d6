#include "doctor/foreign_sessions.hpp"

#include <fnmatch.h>
#include <lttng/lttng.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>

namespace clrtap::doctor {
namespace {

/// Calls `visit` with each item that `list` allocates. An error, such as no channel, gives none.
template <class Item>
void for_each_listed(const auto& list, const auto& visit) {
  Item* items = nullptr;
  const int count = list(&items);
  const std::unique_ptr<Item, decltype(&std::free)> owner{items, std::free};
  std::ranges::for_each(std::span{items, static_cast<std::size_t>(std::max(count, 0))}, visit);
}

bool names_it(const char* pattern) { return ::fnmatch(pattern, crashing_tracepoint, 0) == 0; }

bool enables_it(lttng_event& event) {
  // The runtime gives its tracepoints no level, and the default is TRACE_DEBUG_LINE.
  const bool at_its_level = event.loglevel_type == LTTNG_EVENT_LOGLEVEL_ALL ||
                            event.loglevel == LTTNG_LOGLEVEL_DEBUG_LINE ||
                            (event.loglevel_type == LTTNG_EVENT_LOGLEVEL_RANGE &&
                             event.loglevel > LTTNG_LOGLEVEL_DEBUG_LINE);
  for (int index = 0; index < lttng_event_get_exclusion_name_count(&event); ++index) {
    const char* excluded = nullptr;
    if (lttng_event_get_exclusion_name(&event, static_cast<std::size_t>(index), &excluded) == 0 &&
        names_it(excluded)) {
      return false;
    }
  }
  return event.enabled != 0 && at_its_level && names_it(event.name);
}

}  // namespace

std::vector<EventRule> crashing_rules(const std::string& session) {
  lttng_domain domain{};
  domain.type = LTTNG_DOMAIN_UST;
  const std::unique_ptr<lttng_handle, decltype(&lttng_destroy_handle)> handle{
      lttng_create_handle(session.c_str(), &domain), lttng_destroy_handle};
  std::vector<EventRule> rules;
  const auto search = [&](const lttng_channel& channel) {
    for_each_listed<lttng_event>(
        [&](lttng_event** events) { return lttng_list_events(handle.get(), channel.name, events); },
        [&](lttng_event& event) {
          if (channel.enabled != 0 && enables_it(event)) {
            rules.push_back({session, channel.name, event.name});
          }
        });
  };
  for_each_listed<lttng_channel>(
      [&](lttng_channel** channels) { return lttng_list_channels(handle.get(), channels); },
      search);
  return rules;
}

}  // namespace clrtap::doctor
