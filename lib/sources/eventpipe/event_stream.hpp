#pragma once

#include <map>
#include <optional>

#include "base/health.hpp"
#include "clr/event.hpp"
#include "sources/eventpipe/requests.hpp"
#include "sources/eventpipe/splice.hpp"

namespace clrtap::eventpipe {

/// Turns one nettrace stream into typed events, puts the ordered ones in order, and counts what the
/// runtime has dropped. It does no I/O and reads no clock.
class EventStream final : NettraceDecoder::Handler {
 public:
  /// A stream that exceeds `block_size` (in bytes), `classes` or `threads` is bad data. At
  /// `waiting_events`, ordered events are delivered without waiting for earlier ones.
  struct Limits {
    std::size_t block_size;
    std::size_t classes;
    std::size_t threads;
    std::size_t waiting_events;
  };
  /// A runtime's blocks are at most 100 KiB, except those that list its threads.
  static constexpr Limits live_limits{1U << 20U, 1024, 65'536, 16'384};
  static constexpr Limits recording_limits{64U << 20U, 65'536, 4U << 20U, 1U << 20U};

  /// Events take their process and user from `origin`, and are dated no earlier than it.
  /// A netperf stream needs `backlog` if its losses are to be noticed.
  EventStream(Role role, const clr::Origin& origin, clr::EventSink& sink, Health& health,
              std::optional<Backlog> backlog = {});

  /// As NettraceDecoder::consume. No event is dated later than `now`.
  std::size_t consume(std::string_view bytes, Nanos now);
  [[nodiscard]] const NettraceDecoder& decoder() const { return decoder_; }
  /// Delivers the ordered events that are waiting. Call this when no earlier event can still
  /// arrive.
  void flush() { release(never); }

  /// Counts nothing from `cut` on.
  void end_at(Nanos cut) { cut_ = cut; }
  /// Counts nothing until take_over(), because the session that this one replaces is still
  /// counting.
  void stand_by() { standing_by_ = true; }
  void take_over(Splice splice);

  [[nodiscard]] const std::optional<TraceHeader>& header() const { return header_; }
  [[nodiscard]] const Writers& writers() const { return writers_; }
  /// When the runtime last polled the thread pool's queue length. Every session gets a copy of each
  /// poll.
  [[nodiscard]] Nanos last_poll() const { return last_poll_; }

 private:
  void on_header(const TraceHeader& header) override;
  void on_class(const EventClass& event_class) override;
  void on_record(const Record& record) override;
  void on_sequence_point(Nanos time) override;
  void on_writer(std::uint64_t writer, std::uint32_t sequence) override;

  [[nodiscard]] Nanos local_time(Nanos time) const;
  Writer& writer(std::uint64_t id);
  /// Called for every event, counted or not. If the event is the catch of a rethrow that had no
  /// throw event, returns the exception's type.
  std::optional<clr::Text> observe(const clr::Event& event, Writer& thread);
  void note_loss(std::uint32_t events, Nanos time);
  void note_gap(Nanos time);
  [[nodiscard]] bool do_losses_matter() const { return !standing_by_ && role_ != Role::gate; }
  void deliver(const clr::Event& event);
  void release(Nanos until);

  Role role_;
  const Limits& limits_;
  clr::Origin origin_;
  clr::EventSink& sink_;
  Health& health_;
  NettraceDecoder decoder_;
  std::optional<TraceHeader> header_;
  std::map<std::uint32_t, PayloadReader> readers_;
  Writers writers_;
  std::optional<Backlog> backlog_;
  std::multimap<Nanos, clr::Event> waiting_;
  std::string scratch_;

  Nanos now_ = 0;
  Nanos clock_offset_ = 0;  // Modulo 2^64.
  Nanos latest_time_ = 0;
  Nanos last_poll_ = 0;
  Nanos last_loss_ = 0;
  Nanos cut_ = never;
  bool standing_by_ = false;
  std::optional<Splice> splice_;
  std::uint64_t records_ = 0;  // Records read since the last report to Health.
};

}  // namespace clrtap::eventpipe
