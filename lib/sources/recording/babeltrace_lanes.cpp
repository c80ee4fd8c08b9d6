#include "sources/recording/babeltrace_lanes.hpp"

#include <map>

#include "base/bytes.hpp"
#include "sources/recording/babeltrace.hpp"
#include "sources/recording/babeltrace_decoder.hpp"

namespace clrtap::recording::babeltrace {
namespace {

/// Unix time, or nothing for an instant before 1970 or after 2262.
std::optional<Nanos> unix_time_of(const bt_clock_snapshot* snapshot) {
  std::int64_t time = 0;
  if (bt_clock_snapshot_get_ns_from_origin(snapshot, &time) < 0) {
    bt_current_thread_clear_error();
    return std::nullopt;
  }
  return time < 0 ? std::nullopt : std::optional{static_cast<Nanos>(time)};
}

struct OpenedTrace : TraceState {
  OpenedTrace(const CtfPlugin& plugin, const Folders& folders) : trace{plugin, folders} {}

  Trace trace;
  std::map<const bt_stream_class*, Decoder> decoders;
};

/// A lane that libbabeltrace2 reads. The lane ends at the first error, because the library cannot
/// continue after one.
class MessageLane final : public Lane {
 public:
  MessageLane(const std::shared_ptr<OpenedTrace>& trace, Stream& stream, std::string name,
              Sink& sink)
      : Lane{trace, sink}, decoders_{trace->decoders}, stream_{stream}, name_{std::move(name)} {}

  bool advance() override;

 private:
  bool deliver_event(Nanos unbroken_since) override {
    return decoder_->decode(event_, time(), unbroken_since);
  }

  /// Each of these handles one message, and returns true if the lane has stopped at an event or
  /// gap.
  bool take(const bt_message* message);
  bool take_event(const bt_message* message);
  bool take_discarded_events(const bt_message* message);
  bool take_discarded_packets(const bt_message* message);

  /// Sets up the decoder. Returns false if the stream's class has no CLR events.
  bool begin(const bt_stream* stream);

  std::map<const bt_stream_class*, Decoder>& decoders_;
  Stream& stream_;
  std::string name_;
  const bt_stream_class* class_ = nullptr;
  Decoder* decoder_ = nullptr;
  const bt_event* event_ = nullptr;
  Nanos packet_begin_ = 0;
  bool has_ended_ = false;
};

bool MessageLane::advance() {
  try {
    while (!has_ended_) {
      const bt_message* message = stream_.next();
      has_ended_ = message == nullptr;
      if (!has_ended_ && take(message)) {
        return true;
      }
    }
  } catch (const BadData& error) {
    sink().note_damage(name_ + " is damaged; it was read up to this error: " + error.what());
    sink().on_lost(Gap::bad_data, 0, 0);
    wait_at_gap(std::max(last_event(), packet_begin_), never);
    has_ended_ = true;
    return true;
  }
  return false;
}

bool MessageLane::take(const bt_message* message) {
  switch (bt_message_get_type(message)) {
    case BT_MESSAGE_TYPE_EVENT:
      return take_event(message);
    case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
      return take_discarded_events(message);
    case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
      return take_discarded_packets(message);
    case BT_MESSAGE_TYPE_STREAM_BEGINNING:
      has_ended_ = !begin(bt_message_stream_beginning_borrow_stream_const(message));
      return false;
    case BT_MESSAGE_TYPE_PACKET_BEGINNING:
      if (bt_stream_class_packets_have_beginning_default_clock_snapshot(class_) != 0) {
        const auto* time = bt_message_packet_beginning_borrow_default_clock_snapshot_const(message);
        packet_begin_ = unix_time_of(time).value_or(0);
      }
      return false;
    default:
      return false;
  }
}

bool MessageLane::begin(const bt_stream* stream) {
  class_ = bt_stream_borrow_class_const(stream);
  decoder_ = &decoders_.try_emplace(class_, stream, sink()).first->second;
  if (const char* file = bt_stream_get_name(stream)) {
    name_ = file;
  }
  if (decoder_->has_clr_classes() &&
      bt_stream_class_borrow_default_clock_class_const(class_) == nullptr) {
    throw BadData{"its events have no times"};
  }
  return decoder_->has_clr_classes();
}

bool MessageLane::take_event(const bt_message* message) {
  const auto time = unix_time_of(bt_message_event_borrow_default_clock_snapshot_const(message));
  if (!time) {
    sink().on_malformed_event();
    return false;
  }
  wait_at_event(*time, name_);
  event_ = bt_message_event_borrow_event_const(message);
  return true;
}

bool MessageLane::take_discarded_events(const bt_message* message) {
  std::uint64_t count = 0;
  const bool is_known =
      bt_message_discarded_events_get_count(message, &count) == BT_PROPERTY_AVAILABILITY_AVAILABLE;
  sink().on_lost(Gap::buffer_overflow, is_known ? count : 0, 0);
  if (bt_stream_class_discarded_events_have_default_clock_snapshots(class_) == 0) {
    return false;
  }
  const auto* begin =
      bt_message_discarded_events_borrow_beginning_default_clock_snapshot_const(message);
  const auto* end = bt_message_discarded_events_borrow_end_default_clock_snapshot_const(message);
  wait_at_gap(unix_time_of(begin).value_or(0), unix_time_of(end).value_or(never));
  return true;
}

bool MessageLane::take_discarded_packets(const bt_message* message) {
  std::uint64_t count = 0;
  const bool is_known =
      bt_message_discarded_packets_get_count(message, &count) == BT_PROPERTY_AVAILABILITY_AVAILABLE;
  sink().on_lost(Gap::ring_overrun, 0, is_known ? count : 0);
  if (bt_stream_class_discarded_packets_have_default_clock_snapshots(class_) == 0) {
    return false;
  }
  const auto* begin =
      bt_message_discarded_packets_borrow_beginning_default_clock_snapshot_const(message);
  const auto* end = bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(message);
  wait_at_gap(unix_time_of(begin).value_or(0), unix_time_of(end).value_or(never));
  return true;
}

}  // namespace

void add_lanes(const CtfPlugin& plugin, const Folders& folders, Sink& sink, Lanes& lanes) {
  std::map<std::string, Folders> parts_by_trace;
  for (const std::filesystem::path& folder : folders) {
    sink.unless_unreadable(
        folder, [&] { parts_by_trace[plugin.trace_identity(folder)].push_back(folder); });
  }
  for (const auto& entry : parts_by_trace) {
    const Folders& parts = entry.second;
    sink.unless_unreadable(parts.back(), [&] {
      const auto opened = std::make_shared<OpenedTrace>(plugin, parts);
      for (Stream& stream : opened->trace.streams()) {
        lanes.push_back(std::make_unique<MessageLane>(opened, stream, parts.back(), sink));
      }
    });
  }
}

}  // namespace clrtap::recording::babeltrace
