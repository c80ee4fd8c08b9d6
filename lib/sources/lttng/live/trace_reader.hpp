#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/health.hpp"
#include "sources/ctf/metadata.hpp"
#include "sources/lttng/live/event_binding.hpp"
#include "sources/lttng/live/handover.hpp"
#include "sources/lttng/live/time_merge.hpp"

namespace clrtap::lttng {

/// What the traces of one session have in common.
struct ReadContext {
  clr::EventSink& sink;
  Health& health;
  clr::HostId host = 0;
  std::string remote_host;  // Empty for this machine.
  /// What to add to a trace's times, given its clock. If unset, nothing is added.
  std::function<Nanos(const ctf::Block& clock)> clock_offset;
  Handover incoming;                                   // From the session before this one.
  Handover outgoing;                                   // To the next.
  std::function<void(const Heartbeat&)> on_heartbeat;  // May be unset.
  std::uint64_t ring_size = 0;  // Of one stream at the relay. Zero if it is not known.
  Nanos last_loss = 0;          // The end of the latest span in which events were lost.
};

/// Turns the packets of one trace, which is one Unix user's buffers, into events. It remembers how
/// far each stream has been read, so a packet that comes again is not counted again.
class TraceReader {
 public:
  /// The stream's index, which is the same each time for the same name.
  std::size_t stream_named(const std::string& name);
  [[nodiscard]] std::size_t stream_count() const { return streams_.size(); }

  /// A new connection sends the metadata from its start.
  void restart_metadata();
  void add_metadata(std::string_view bytes) { metadata_.append(bytes); }

  /// Whether the packet that ends at `end_time` is one of those already read.
  [[nodiscard]] bool has_read(std::size_t stream, Nanos end_time) const {
    return end_time < streams_[stream].last_packet_end;
  }
  /// Events that need no order go to the sink at once, and the rest to merge(). Throws BadData; the
  /// packet then counts as read, and as a gap.
  void add_packet(std::size_t stream, std::string_view bytes, ReadContext& context);

  /// Known from the first packet on.
  [[nodiscard]] Nanos clock_offset() const { return clock_offset_; }
  TimeMerge& merge() { return merge_; }
  [[nodiscard]] const TimeMerge& merge() const { return merge_; }
  void persist(Archive& archive);

 private:
  struct Stream {
    std::string name;
    std::uint64_t next_sequence_number = 0;
    std::uint64_t events_discarded = 0;
    Nanos last_packet_end = 0;
    void persist(Archive& archive);
  };

  const EventBinding& binding_for(const ctf::EventClass& event_class) {
    if (event_class.index >= bindings_.size() || !bindings_[event_class.index]) {
      bind(event_class);
    }
    return *bindings_[event_class.index];  // NOLINT(bugprone-unchecked-optional-access)
  }
  void bind(const ctf::EventClass& event_class);
  void deliver_heartbeat(Heartbeat heartbeat, const clr::Origin& origin,
                         const ReadContext& context) const;

  ctf::Metadata metadata_;
  std::vector<std::optional<EventBinding>> bindings_;
  std::vector<Stream> streams_;  // merge_ knows each by the same index.
  TimeMerge merge_;
  Nanos clock_offset_ = 0;
  std::string scratch_;
};

}  // namespace clrtap::lttng
