#include "sources/recording/packet_lane.hpp"

namespace clrtap::recording {

bool PacketLane::advance() {
  while (file_index_ < files_.size()) {
    try {
      if (packet_ && packet_->has_event(cursor_)) {
        if (take_event(*packet_)) {
          return true;
        }
      } else if (read_packet() && begin_packet()) {
        return true;
      }
    } catch (const BadData& error) {
      on_damage(std::string{"is damaged, and the rest of a packet is left out: "} + error.what());
      packet_.reset();
    }
  }
  wait_at_gap(last_event(), never);
  return std::exchange(is_broken_, false);
}

void PacketLane::on_damage(const std::string& complaint) {
  sink().note_damage(source().path + " " + complaint);
  if (!std::exchange(is_broken_, true)) {
    sink().on_lost(Gap::bad_data, 0, 0);
  }
}

bool PacketLane::take_event(const ctf::Packet& packet) {
  event_class_ = &packet.read_event(cursor_, record_);
  // Zeros and stray bytes often parse as an event, but seldom with a plausible time and pid.
  if (cursor_.time > latest_event_time_ || source().decoder->has_zero_pid(*event_class_, record_)) {
    throw BadData{"an event has an impossible time or pid"};
  }
  const Nanos time = source().folder->unix_time(cursor_.time);
  if (time <= repeats_until_) {
    return false;
  }
  wait_at_event(time, source().path);
  return true;
}

bool PacketLane::deliver_event(Nanos unbroken_since) {
  return source().decoder->decode(*event_class_, record_, time(), unbroken_since);
}

bool PacketLane::read_packet() {
  packet_.reset();
  for (; file_index_ < files_.size(); ++file_index_, file_.reset()) {
    try {
      if (!file_) {
        file_.emplace(source().folder->metadata(), source().path);
      }
      const bool has_packet = file_->next(bytes_);
      if (file_->take_damage()) {
        on_damage("is truncated or damaged, and the part that is no whole packet is left out");
      }
      if (has_packet) {
        return true;
      }
    } catch (const std::system_error& error) {
      // A relay may have removed the file since it was listed.
      on_damage("cannot be read: " + error.code().message());
    }
  }
  return false;
}

bool PacketLane::begin_packet() {
  const UstFolder& folder = *source().folder;
  const ctf::Packet& packet = packet_.emplace(folder.metadata(), bytes_);
  cursor_ = packet.first_event();
  // lttng-crash recovers packets that were never finished, and so have no end.
  const std::uint64_t end_time = packet.end_time == 0 ? packet.begin_time : packet.end_time;
  if (&packet.stream_class() != source().stream_class || end_time < packet.begin_time) {
    throw BadData{"a packet's header does not fit its stream"};
  }
  latest_event_time_ = packet.end_time != 0 && folder.has_exact_packet_ends() ? end_time : never;
  const Nanos begin = folder.unix_time(packet.begin_time);
  const Nanos end = folder.unix_time(end_time);

  const Nanos gap_begin = is_broken_ ? last_event() : previous_ ? previous_->end : begin;
  std::optional<Nanos> gap_end = count_losses(packet, begin, end);
  previous_ = {file_index_, packet.sequence_number, packet.events_discarded, end};
  if (std::exchange(is_broken_, false)) {
    gap_end = gap_end.value_or(begin);
  }
  if (gap_end) {
    wait_at_gap(gap_begin, *gap_end);
  }
  return gap_end.has_value();
}

std::optional<Nanos> PacketLane::count_losses(const ctf::Packet& packet, Nanos begin, Nanos end) {
  if (previous_ && previous_->file != file_index_ &&
      packet.sequence_number <= previous_->sequence_number) {
    repeats_until_ = last_event();
  }
  if (end <= repeats_until_) {
    return std::nullopt;
  }
  std::optional<Nanos> loss_end;
  const std::uint64_t step =
      previous_ ? saturating_sub(packet.sequence_number, previous_->sequence_number) : 0;
  if (step > 1 && !is_broken_) {
    sink().on_lost(Gap::ring_overrun, 0, step - 1);
    loss_end = begin;
  }
  // `events_discarded` is cumulative since the stream began, so the first packet shows only that
  // events were lost, not how many of them during the recording.
  if (packet.events_discarded > (previous_ ? previous_->events_discarded : 0)) {
    sink().on_lost(Gap::buffer_overflow,
                   previous_ ? packet.events_discarded - previous_->events_discarded : 0, 0);
    loss_end = end;
  }
  return loss_end;
}

}  // namespace clrtap::recording
