#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>

#include "sources/recording/event_feed.hpp"
#include "sources/recording/fields.hpp"

namespace clrtap::recording::babeltrace {

/// Converts libbabeltrace2's events of one stream class into typed events.
class Decoder {
 public:
  Decoder(const bt_stream* stream, Sink& sink);

  /// False for the streams of other programs.
  [[nodiscard]] bool has_clr_classes() const { return !bindings_.empty(); }
  /// Delivers the event if a metric uses it. Returns whether it is a CLR event.
  bool decode(const bt_event* event, Nanos time, Nanos unbroken_since);

 private:
  struct Binding {
    const clr::EventType* type = nullptr;
    std::vector<Member> fields;
    Member packed;
  };

  void bind(const bt_event_class* event_class);
  bool read_payload(const Binding& binding, const bt_field* payload, EventFeed& feed);

  Sink& sink_;
  boost::unordered_flat_map<const bt_event_class*, Binding> bindings_;
  Member pid_;
  Member thread_;
  Member pid_namespace_;
  std::optional<EventFeed> feed_;  // Only if there are CLR classes.
  std::string packed_bytes_;
  std::string text_;
};

}  // namespace clrtap::recording::babeltrace
