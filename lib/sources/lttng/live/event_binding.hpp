#pragma once

#include <vector>

#include "clr/event.hpp"
#include "clr/field_readers.hpp"
#include "sources/ctf/metadata.hpp"
#include "sources/lttng/live/heartbeat.hpp"

namespace clrtap::lttng {

/// How to make a typed event from the records of one event class. Worked out once for each class,
/// because two runtimes can give one name different fields.
class EventBinding {
 public:
  /// Reads nothing.
  EventBinding() = default;
  EventBinding(const ctf::EventClass& event_class, std::size_t pointer_size);

  /// False for a class that feeds no metric.
  [[nodiscard]] bool is_used() const { return read_ != nullptr; }
  [[nodiscard]] bool is_ordered() const { return ordered_; }
  [[nodiscard]] bool is_heartbeat() const { return is_heartbeat_; }

  /// `missed_since` is on the trace's clock. The caller fills in `user` and `time`.
  [[nodiscard]] Heartbeat read_heartbeat(const ctf::Record& record) const {
    return {.id = static_cast<std::uint32_t>(record.integer(fields_[0])),
            .missed_since = record.integer(fields_[1])};
  }
  /// Fills in the process, thread and payload. Text lives in the record or in `scratch`. False if a
  /// packed payload is too short, or the event does not say which process it is of.
  bool read(const ctf::Record& record, clr::Event& event, std::string& scratch) const {
    return read_(*this, record, event, scratch);
  }

 private:
  template <class Event, bool Packed>
  static bool read_as(const EventBinding& self, const ctf::Record& record, clr::Event& event,
                      std::string& scratch);

  bool (*read_)(const EventBinding&, const ctf::Record&, clr::Event&, std::string&) = nullptr;
  bool ordered_ = false;
  bool is_heartbeat_ = false;
  ctf::Place pid_;
  ctf::Place thread_;
  ctf::Place pid_namespace_;
  ctf::Place packed_;
  std::size_t pointer_size_ = 0;
  std::vector<ctf::Place> fields_;
};

}  // namespace clrtap::lttng
