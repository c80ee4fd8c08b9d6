#include "sources/lttng/live/event_binding.hpp"

#include "base/log.hpp"
#include "bridge/status.hpp"
#include "clr/catalogue.hpp"
#include "sources/ctf/record_fields.hpp"

namespace clrtap::lttng {

template <class Event, bool Packed>
bool EventBinding::read_as(const EventBinding& self, const ctf::Record& record, clr::Event& event,
                           std::string& scratch) {
  event.origin.process.pid = static_cast<std::uint32_t>(record.integer(self.pid_));
  event.origin.process.pid_namespace = record.integer(self.pid_namespace_);
  event.origin.thread = static_cast<std::uint32_t>(record.integer(self.thread_));
  auto& payload = event.payload.emplace<Event>();
  if constexpr (Packed) {
    clr::PackedReader reader{record.bytes(self.packed_), self.pointer_size_, scratch};
    payload.fields(reader);
    return reader.complete();
  } else {
    clr::NamedReader reader{ctf::RecordFields{record, self.fields_}};
    payload.fields(reader);
    return true;
  }
}

EventBinding::EventBinding(const ctf::EventClass& event_class, std::size_t pointer_size)
    : pid_{event_class.layout.find("vpid")},
      thread_{event_class.layout.find("vtid")},
      pid_namespace_{event_class.layout.find("pid_ns")},
      packed_{event_class.layout.find(clr::packed_field)},
      pointer_size_{pointer_size} {
  if (event_class.name == bridge::heartbeat_tracepoint) {
    is_heartbeat_ = true;
    fields_ = {event_class.layout.find("id"), event_class.layout.find("missed_since")};
    return;
  }
  const clr::EventType* type = clr::find_event_type(event_class.name, /*live_only=*/true);
  if (type == nullptr) {
    return;
  }
  if (pid_.kind == ctf::Place::Kind::absent) {
    log::warning(
        "a session lacks the vpid context, so its events are of no process, and are dropped");
    read_ = [](const EventBinding&, const ctf::Record&, clr::Event&, std::string&) {
      return false;
    };
    return;
  }
  for (const std::string_view name : clr::field_names(type->blank)) {
    fields_.push_back(event_class.layout.find(name));
  }
  std::visit(
      [this]<class Event>(const Event& /*blank*/) {
        ordered_ = clr::is_ordered<Event>;
        read_ =
            packed_.kind == ctf::Place::Kind::bytes ? read_as<Event, true> : read_as<Event, false>;
      },
      type->blank);
}

}  // namespace clrtap::lttng
