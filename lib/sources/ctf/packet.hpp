#pragma once

#include <string_view>

#include "sources/ctf/metadata.hpp"

namespace clrtap::ctf {

constexpr std::uint32_t packet_magic = 0xC1FC1FC1;

/// One packet of a data stream. Anything that does not fit the metadata throws BadData.
class Packet {
 public:
  /// `bytes` starts with the packet, and must outlive this object.
  Packet(const Metadata& metadata, std::string_view bytes);

  std::uint64_t begin_time = 0;
  std::uint64_t end_time = 0;
  std::uint64_t sequence_number = 0;
  std::uint64_t events_discarded = 0;  // In this stream, since it began.
  std::size_t padded_size = 0;

  /// Adds `offset` to every time of the packet and its events.
  void shift_times(std::uint64_t offset) {
    begin_time += offset;
    end_time += offset;
    shift_ += offset;
  }

  [[nodiscard]] const StreamClass& stream_class() const { return *stream_; }

  /// A position between two events, with the time of the earlier one, before any shift.
  struct Cursor {
    std::size_t offset;
    std::uint64_t time;

    /// A short header has only the low bits of the time; they wrap at most once between events.
    void advance(std::uint64_t low_bits, unsigned width) {
      time += (low_bits - time) & ((std::uint64_t{1} << width) - 1);
    }
  };

  [[nodiscard]] Cursor first_event() const {
    return {.offset = first_event_, .time = begin_time - shift_};
  }
  [[nodiscard]] bool has_event(const Cursor& cursor) const {
    return cursor.offset < content_.size();
  }
  /// Points `record` at the event after `cursor`, and moves the cursor past that event.
  [[gnu::always_inline]] const EventClass& read_event(Cursor& cursor, Record& record) const {
    const auto& classes = stream_->events;
    const EventHeader header = stream_->header;
    const std::uint32_t id =
        header.compact || header.aligned ? read_header(cursor) : read_packed_large_header(cursor);
    if (id >= classes.size() || !classes[id]) {
      throw BadData{"a packet has an event that the metadata does not describe"};
    }
    cursor.offset = classes[id]->layout.read(content_, cursor.offset, record);
    return *classes[id];
  }

  /// Calls `visit(const EventClass&, time, const Record&)` for each event, without allocating.
  template <class Visitor>
  void for_each_event(Visitor&& visit) const {
    Record record;
    for (Cursor cursor = first_event(); has_event(cursor);) {
      const EventClass& event_class = read_event(cursor, record);
      visit(event_class, cursor.time + shift_, record);
    }
  }

 private:
  /// The short form that nearly every event has on x86.
  std::uint32_t read_packed_large_header(Cursor& cursor) const {
    constexpr std::size_t size = 6;
    const char* bytes = content_.data() + cursor.offset;
    if (content_.size() - cursor.offset < size || load<std::uint16_t>(bytes) == 0xffff) {
      Cursor copy = cursor;  // Keeps the caller's cursor in registers.
      const std::uint32_t id = read_header(copy);
      cursor = copy;
      return id;
    }
    cursor.advance(load<std::uint32_t>(bytes + 2), 32);
    cursor.offset += size;
    return load<std::uint16_t>(bytes);
  }

  std::uint32_t read_header(Cursor& cursor) const;
  template <class T>
  T take(Cursor& cursor, std::size_t alignment = sizeof(T)) const;

  const StreamClass* stream_ = nullptr;
  std::string_view content_;
  std::size_t first_event_ = 0;
  std::uint64_t shift_ = 0;
};

}  // namespace clrtap::ctf
