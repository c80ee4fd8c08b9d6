#pragma once

#include <functional>

#include "clr/catalogue.hpp"
#include "clr/field_readers.hpp"
#include "sources/recording/sink.hpp"

namespace clrtap::recording {

/// Whether a tracepoint, named as "provider:event", is the runtime's.
inline bool is_clr_tracepoint(std::string_view name) { return name.starts_with("DotNETRuntime"); }

/// Passes the events of one stream class to the sink, for both decoders. It compensates for context
/// fields (vpid, vtid) that the trace was recorded without.
class EventFeed {
 public:
  /// What the metadata says of the streams.
  struct Description {
    std::vector<const clr::EventType*> types;
    bool has_pid = false;
    bool has_thread = false;
    /// Looks up an entry of the trace's environment. Numbers are decimal; a missing entry is empty.
    std::function<std::string(const char* name)> environment;
  };
  /// An event's context fields. A field that was not recorded is zero.
  struct Contexts {
    std::uint64_t pid = 0;
    std::uint64_t pid_namespace = 0;
    std::uint64_t thread = 0;
  };

  /// Tells `sink` the host, what was recorded, and what the trace lacks.
  EventFeed(const Description& description, Sink& sink);

  /// False for a type that would be miscounted without the missing contexts.
  [[nodiscard]] bool wants(const clr::EventType& type) const;
  [[nodiscard]] std::size_t pointer_size() const { return pointer_size_; }

  /// Fills in the next event's payload with one of the readers of clr/field_readers.hpp.
  template <class Reader>
  void read_payload(const clr::EventType& type, Reader& reader) {
    event_.payload = type.blank;
    std::visit([&](auto& event) { event.fields(reader); }, event_.payload);
  }
  /// Delivers the event whose payload was read last.
  void deliver(const Contexts& contexts, Nanos time, Nanos unbroken_since);

 private:
  void read_environment(const Description& description);
  void note_recorded_families(const Description& description);
  void adapt_to_missing_contexts(const Description& description);

  Sink& sink_;
  bool has_pid_;
  bool wants_runtime_starts_ = true;
  bool wants_catches_ = true;
  std::size_t pointer_size_ = 8;
  bool has_seen_tick_ = false;
  clr::Event event_;
};

}  // namespace clrtap::recording
