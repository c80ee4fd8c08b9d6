#include "recording/lttng_folder.hpp"

#include <queue>

#include "recording/opened_trace.hpp"
#include "support/bytes.hpp"

namespace clrtap::recording {
namespace {

constexpr std::uint64_t events_between_reports = 16384;

/// Unix time, or nothing for an instant before 1970 or after 2262.
std::optional<Nanos> unix_time_of(const bt_clock_snapshot* snapshot) {
  std::int64_t time = 0;
  if (bt_clock_snapshot_get_ns_from_origin(snapshot, &time) < 0) {
    bt_current_thread_clear_error();
    return std::nullopt;
  }
  return time < 0 ? std::nullopt : std::optional{static_cast<Nanos>(time)};
}

/// One stream, which waits at its next event.
class Lane {
 public:
  Lane(OpenedTrace& trace, babeltrace::Stream& stream, Replay& replay)
      : trace_{trace}, stream_{stream}, replay_{replay} {}

  [[nodiscard]] Nanos time() const { return time_; }
  /// Returns whether the event was the CLR's.
  bool deliver() { return decoder_->decode(event_, time_, trace_.unbroken_since); }

  /// Moves to the next event. Call it as soon as the last one has been delivered: a gap that it
  /// passes then takes effect from that moment. False at the end, or where the stream is damaged.
  bool advance() {
    try {
      while (const bt_message* message = stream_.next()) {
        const bt_message_type type = bt_message_get_type(message);
        if (type == BT_MESSAGE_TYPE_EVENT) {
          if (stop_at(message)) {
            return true;
          }
        } else if (type == BT_MESSAGE_TYPE_STREAM_BEGINNING) {
          if (!begin(bt_message_stream_beginning_borrow_stream_const(message))) {
            return false;
          }
        } else if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS) {
          on_discarded_events(message);
        } else if (type == BT_MESSAGE_TYPE_DISCARDED_PACKETS) {
          on_discarded_packets(message);
        }
      }
    } catch (const BadData& error) {
      replay_.note_damage(name_ + " is damaged; it was read up to this error: " + error.what());
      replay_.on_lost(Gap::bad_data, 0, 0);
      is_cut_ = true;
    }
    if (is_cut_) {
      trace_.unbroken_since = never;
    }
    return false;
  }

 private:
  /// Returns whether the stream is worth reading.
  bool begin(const bt_stream* stream) {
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

  bool stop_at(const bt_message* message) {
    const auto time = unix_time_of(bt_message_event_borrow_default_clock_snapshot_const(message));
    if (!time) {
      replay_.on_malformed_event();
      return false;
    }
    if (*time < time_) {
      replay_.note_damage("time runs backwards in " + name_ + "; rates and pauses may be wrong");
    }
    time_ = *time;
    event_ = bt_message_event_borrow_event_const(message);
    return true;
  }

  void on_discarded_events(const bt_message* message) {
    std::uint64_t count = 0;
    const bool is_known = bt_message_discarded_events_get_count(message, &count) ==
                          BT_PROPERTY_AVAILABILITY_AVAILABLE;
    replay_.on_lost(Gap::buffer_overflow, is_known ? count : 0, 0);
    if (bt_stream_class_discarded_events_have_default_clock_snapshots(class_) != 0) {
      break_until(bt_message_discarded_events_borrow_end_default_clock_snapshot_const(message));
    }
  }

  void on_discarded_packets(const bt_message* message) {
    std::uint64_t count = 0;
    const bool is_known = bt_message_discarded_packets_get_count(message, &count) ==
                          BT_PROPERTY_AVAILABILITY_AVAILABLE;
    replay_.on_lost(Gap::ring_overrun, 0, is_known ? count : 0);
    if (bt_stream_class_discarded_packets_have_default_clock_snapshots(class_) != 0) {
      break_until(bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(message));
    }
  }

  void break_until(const bt_clock_snapshot* end) {
    trace_.unbroken_since = std::max(trace_.unbroken_since, unix_time_of(end).value_or(never));
  }

  OpenedTrace& trace_;
  babeltrace::Stream& stream_;
  Replay& replay_;
  std::string name_ = trace_.name;
  const bt_stream_class* class_ = nullptr;
  StreamDecoder* decoder_ = nullptr;
  const bt_event* event_ = nullptr;
  Nanos time_ = 0;
  bool is_cut_ = false;
};

}  // namespace

void read_lttng_folder(const std::filesystem::path& root, Replay& replay) {
  const babeltrace::CtfPlugin plugin;
  std::list<OpenedTrace> traces = open_traces(plugin, root, replay);

  std::vector<Lane> lanes;
  using Turn = std::pair<Nanos, std::size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (OpenedTrace& opened : traces) {
    for (babeltrace::Stream& stream : opened.trace->streams()) {
      if (lanes.emplace_back(opened, stream, replay).advance()) {
        turns.emplace(lanes.back().time(), lanes.size() - 1);
      }
    }
  }

  bool has_clr_events = false;
  std::uint64_t events = 0;
  while (!turns.empty()) {
    const std::size_t index = turns.top().second;
    turns.pop();
    Lane& lane = lanes[index];
    const Nanos others = turns.empty() ? never : turns.top().first;
    bool has_more = true;
    while (has_more && lane.time() <= others) {
      has_clr_events = lane.deliver() || has_clr_events;
      has_more = lane.advance();
      if (++events == events_between_reports) {
        replay.on_read(std::exchange(events, 0));
      }
    }
    if (has_more) {
      turns.emplace(lane.time(), index);
    }
  }
  replay.on_read(events);
  if (!has_clr_events) {
    throw BadData{
        "it has no CLR events; record DotNETRuntime:* from an app started with `clrtap exec`"};
  }
}

}  // namespace clrtap::recording
