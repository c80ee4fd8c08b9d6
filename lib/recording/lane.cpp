#include "recording/lane.hpp"

#include "support/bytes.hpp"

namespace clrtap::recording {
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

}  // namespace

bool Lane::advance() {
  try {
    while (!has_ended_) {
      const bt_message* message = stream_.next();
      has_ended_ = message == nullptr;
      if (!has_ended_ && take(message)) {
        return true;
      }
    }
  } catch (const BadData& error) {
    replay_.note_damage(name_ + " is damaged; it was read up to this error: " + error.what());
    replay_.on_lost(Gap::bad_data, 0, 0);
    has_ended_ = is_cut_ = true;
  }
  return std::exchange(is_cut_, false) && wait_at_gap(std::max(last_event_, packet_begin_), never);
}

bool Lane::deliver() {
  if (event_ == nullptr) {
    trace_.unbroken_since = std::max(trace_.unbroken_since, gap_end_);
    return false;
  }
  return decoder_->decode(event_, time_, trace_.unbroken_since);
}

bool Lane::take(const bt_message* message) {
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

bool Lane::begin(const bt_stream* stream) {
  class_ = bt_stream_borrow_class_const(stream);
  decoder_ = &trace_.decoders.try_emplace(class_, stream, replay_).first->second;
  if (const char* file = bt_stream_get_name(stream)) {
    name_ = file;
    // A stream that spans several files is named after one: CHANNEL_CPU_PART.
    const std::string own = std::filesystem::path{file}.filename();
    is_cut_ = std::ranges::any_of(trace_.cut_files, [&](const std::string& cut) {
      return cut == own || (std::ranges::count(own, '_') > 1 &&
                            cut.starts_with(own.substr(0, own.rfind('_') + 1)));
    });
  }
  if (decoder_->has_clr_classes() &&
      bt_stream_class_borrow_default_clock_class_const(class_) == nullptr) {
    throw BadData{"its events have no times"};
  }
  return decoder_->has_clr_classes();
}

bool Lane::take_event(const bt_message* message) {
  const auto time = unix_time_of(bt_message_event_borrow_default_clock_snapshot_const(message));
  if (!time) {
    replay_.on_malformed_event();
    return false;
  }
  if (*time < last_event_) {
    replay_.note_damage("time runs backwards in " + name_ + "; rates and pauses may be wrong");
  }
  time_ = last_event_ = *time;
  event_ = bt_message_event_borrow_event_const(message);
  return true;
}

bool Lane::take_discarded_events(const bt_message* message) {
  std::uint64_t count = 0;
  const bool is_known =
      bt_message_discarded_events_get_count(message, &count) == BT_PROPERTY_AVAILABILITY_AVAILABLE;
  replay_.on_lost(Gap::buffer_overflow, is_known ? count : 0, 0);
  if (bt_stream_class_discarded_events_have_default_clock_snapshots(class_) == 0) {
    return false;
  }
  const auto* begin =
      bt_message_discarded_events_borrow_beginning_default_clock_snapshot_const(message);
  const auto* end = bt_message_discarded_events_borrow_end_default_clock_snapshot_const(message);
  return wait_at_gap(unix_time_of(begin).value_or(0), unix_time_of(end).value_or(never));
}

bool Lane::take_discarded_packets(const bt_message* message) {
  std::uint64_t count = 0;
  const bool is_known =
      bt_message_discarded_packets_get_count(message, &count) == BT_PROPERTY_AVAILABILITY_AVAILABLE;
  replay_.on_lost(Gap::ring_overrun, 0, is_known ? count : 0);
  if (bt_stream_class_discarded_packets_have_default_clock_snapshots(class_) == 0) {
    return false;
  }
  const auto* begin =
      bt_message_discarded_packets_borrow_beginning_default_clock_snapshot_const(message);
  const auto* end = bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(message);
  return wait_at_gap(unix_time_of(begin).value_or(0), unix_time_of(end).value_or(never));
}

bool Lane::wait_at_gap(Nanos begin, Nanos end) {
  event_ = nullptr;
  time_ = begin;
  gap_end_ = end;
  return true;
}

}  // namespace clrtap::recording
