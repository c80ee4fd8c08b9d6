#pragma once

#include <optional>

#include "sources/ctf/metadata.hpp"
#include "sources/recording/event_feed.hpp"

namespace clrtap::recording {

/// Converts the CTF records of one stream class into typed events.
class RecordDecoder {
 public:
  RecordDecoder(const ctf::Metadata& metadata, const ctf::StreamClass& streams, Sink& sink);

  /// False for the streams of other programs.
  [[nodiscard]] bool has_clr_classes() const { return feed_.has_value(); }
  /// Whether the record gives 0 as its pid. No process has that pid, but a zeroed sector does.
  [[nodiscard]] bool has_zero_pid(const ctf::EventClass& type, const ctf::Record& record) const;
  /// Delivers the event if a metric uses it. Returns whether it is a CLR event.
  bool decode(const ctf::EventClass& type, const ctf::Record& record, Nanos time,
              Nanos unbroken_since);

 private:
  struct Binding {
    bool is_clr = false;
    const clr::EventType* type = nullptr;
    ctf::Place pid;
    ctf::Place pid_namespace;
    ctf::Place thread;
    ctf::Place packed;
    std::vector<ctf::Place> fields;
  };

  static Binding bind(const ctf::EventClass& event_class);
  bool read_payload(const Binding& binding, const ctf::Record& record, EventFeed& feed);

  Sink& sink_;
  std::vector<Binding> bindings_;  // Indexed by ctf::EventClass::index.
  std::optional<EventFeed> feed_;
  std::string text_;
};

}  // namespace clrtap::recording
