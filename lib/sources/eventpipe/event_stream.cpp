#include "sources/eventpipe/event_stream.hpp"

#include <fmt/core.h>

#include "base/bytes.hpp"

namespace clrtap::eventpipe {
namespace {

/// Losses closer together than this are one gap.
constexpr Nanos gap_spacing = second;

void check_room(std::size_t count, std::size_t limit, std::string_view what) {
  if (count > limit) {
    throw BadData{fmt::format("the stream has more than {} {}", limit, what)};
  }
}

bool is_ordered(const clr::Payload& payload) {
  return std::visit([]<class Event>(const Event&) { return clr::is_ordered<Event>; }, payload);
}

}  // namespace

EventStream::EventStream(Role role, const clr::Origin& origin, clr::EventSink& sink, Health& health,
                         std::optional<Backlog> backlog)
    : role_{role},
      limits_{role == Role::recording ? recording_limits : live_limits},
      origin_{origin},
      sink_{sink},
      health_{health},
      decoder_{*this, limits_.block_size},
      backlog_{backlog} {}

std::size_t EventStream::consume(std::string_view bytes, Nanos now) {
  now_ = std::max(now, origin_.time);
  const std::size_t used = decoder_.consume(bytes);
  health_.on_read(std::exchange(records_, 0), used);
  return used;
}

void EventStream::take_over(Splice splice) {
  splice_ = std::move(splice);
  standing_by_ = false;
}

void EventStream::on_header(const TraceHeader& header) {
  header_ = header;
  if (header.start < origin_.time || header.start > now_) {
    clock_offset_ = now_ - header.start;  // The app is in another time namespace.
  }
  latest_time_ = local_time(header.start);
}

void EventStream::on_class(const EventClass& event_class) {
  readers_[event_class.key] = reader_for(event_class, role_);
  check_room(readers_.size(), limits_.classes, "kinds of event");
}

Nanos EventStream::local_time(Nanos time) const {
  return std::clamp(time + clock_offset_, origin_.time, now_);
}

Writer& EventStream::writer(std::uint64_t id) {
  Writer& found = writers_[id];
  check_room(writers_.size(), limits_.threads, "threads");
  return found;
}

void EventStream::on_record(const Record& record) {
  ++records_;
  const Nanos time = local_time(record.time);
  latest_time_ = std::max(latest_time_, time);
  Writer& thread = writer(record.writer);
  if (const std::uint32_t lost = thread.on_event(record.sequence); lost != 0) {
    note_loss(lost, time);
    thread.last_throw = {};
  }
  if (time >= cut_) {
    return;
  }
  if (backlog_ && backlog_->on_event(thread.share, record, time, now_)) {
    note_gap(time);
  }
  const Nanos previous = std::exchange(thread.last_time, time);
  if (backlog_ && last_loss_ != 0 && previous <= last_loss_) {
    thread.last_throw.forget_type();
  }
  if (record.is_sorted) {
    release(time);
  }

  const auto known = readers_.find(record.class_key);
  if (known == readers_.end()) {
    throw BadData{"an event is of a kind that the stream has not described"};
  }
  if (known->second == nullptr) {
    return;
  }
  clr::Event event{origin_};
  event.origin.thread = static_cast<std::uint32_t>(record.thread);
  event.origin.time = time;
  if (!known->second(record.payload, header_->pointer_size, event.payload, scratch_)) {
    health_.on_drop(Drop::malformed_event, 1);
    return;
  }
  const std::optional<clr::Text> type = observe(event, thread);
  if (standing_by_ || (splice_ && !splice_->is_new(record.writer, time, previous))) {
    return;
  }
  if (type) {
    sink_.on_event({event.origin, clr::ExceptionNamed{*type}});
  }
  deliver(event);
}

std::optional<clr::Text> EventStream::observe(const clr::Event& event, Writer& thread) {
  if (const auto* thrown = std::get_if<clr::ExceptionThrown>(&event.payload)) {
    thread.last_throw.on_throw(*thrown);
  }
  if (std::holds_alternative<clr::ExceptionCatch>(event.payload)) {
    return thread.last_throw.on_catch();
  }
  if (const auto* counter = std::get_if<clr::PolledCounter>(&event.payload);
      counter != nullptr && counter->name == clr::PolledCounter::queue_length) {
    last_poll_ = event.origin.time;
  }
  return std::nullopt;
}

void EventStream::on_sequence_point(Nanos time) {
  latest_time_ = std::max(latest_time_, local_time(time));
  release(local_time(time));
}

void EventStream::on_writer(std::uint64_t writer, std::uint32_t sequence) {
  note_loss(this->writer(writer).on_reached(sequence), latest_time_);
}

void EventStream::note_loss(std::uint32_t events, Nanos time) {
  if (events != 0 && do_losses_matter()) {
    health_.on_lost(events, 0);
    note_gap(time);
  }
}

void EventStream::note_gap(Nanos time) {
  if (!do_losses_matter()) {
    return;
  }
  if (last_loss_ == 0 || elapsed(last_loss_, time) > gap_spacing) {
    health_.on_gap(Gap::diagnostics_overflow);
  }
  last_loss_ = std::max(last_loss_, time);
}

void EventStream::deliver(const clr::Event& event) {
  if (!is_ordered(event.payload)) {
    sink_.on_event(event);
    return;
  }
  waiting_.emplace_hint(waiting_.end(), event.origin.time, event);
  if (waiting_.size() > limits_.waiting_events) {
    release(waiting_.begin()->first);
  }
}

void EventStream::release(Nanos until) {
  while (!waiting_.empty() && waiting_.begin()->first <= until) {
    clr::Event& event = waiting_.begin()->second;
    // A loss is noticed only at its thread's next event, so it may have happened at any earlier
    // time.
    event.origin.unbroken_since = std::max(origin_.unbroken_since, last_loss_);
    sink_.on_event(event);
    waiting_.erase(waiting_.begin());
  }
}

}  // namespace clrtap::eventpipe
