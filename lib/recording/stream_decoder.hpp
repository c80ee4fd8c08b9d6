#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "clr/tracepoints.hpp"
#include "recording/fields.hpp"
#include "recording/replay.hpp"

namespace clrtap::recording {

/// Makes typed events from those of one class of streams, with whatever contexts it has.
class StreamDecoder {
 public:
  /// Tells `replay` the host, what was recorded, and what the trace lacks.
  StreamDecoder(const bt_stream* stream, Replay& replay);

  /// False for the kernel's streams, and for those of other programs.
  [[nodiscard]] bool has_clr_classes() const { return !bindings_.empty(); }
  /// Delivers the event if it feeds a metric. Returns whether it is the CLR's.
  bool decode(const bt_event* event, Nanos time, Nanos unbroken_since);

 private:
  struct Binding {
    const clr::EventType* type = nullptr;
    std::vector<babeltrace::Member> fields;
    babeltrace::Member packed;
  };

  void bind(const bt_event_class* event_class);
  void read_environment(const bt_trace* trace);
  void note_recorded_families();
  void adapt_to_missing_contexts();
  bool read_payload(const Binding& binding, const bt_field* payload);
  template <class Event>
  [[nodiscard]] bool has() const;
  template <class Event>
  void leave_out();

  Replay& replay_;
  boost::unordered_flat_map<const bt_event_class*, Binding> bindings_;
  babeltrace::Member pid_;
  babeltrace::Member thread_;
  babeltrace::Member pid_namespace_;
  std::size_t pointer_size_ = 8;
  bool has_seen_tick_ = false;
  clr::Event event_;
  std::string packed_bytes_;
  std::string text_;
};

}  // namespace clrtap::recording
