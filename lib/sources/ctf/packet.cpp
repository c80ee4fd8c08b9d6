#include "sources/ctf/packet.hpp"

namespace clrtap::ctf {

Packet::Packet(const Metadata& metadata, std::string_view bytes) {
  Record record;
  const Layout& header = metadata.packet_header();
  const std::size_t header_end = header.read(bytes, 0, record);
  if (record.integer(header.find("magic")) != packet_magic) {
    throw BadData{"a packet lacks CTF's magic number, or came before its metadata"};
  }
  stream_ = &metadata.stream_class(record.integer(header.find("stream_id")));

  const Layout& context = stream_->packet_context;
  first_event_ = context.read(bytes, header_end, record);
  const auto value = [&](std::string_view name) { return record.integer(context.find(name)); };
  begin_time = value("timestamp_begin");
  end_time = value("timestamp_end");
  sequence_number = value("packet_seq_num");
  events_discarded = value("events_discarded");
  padded_size = value("packet_size") / 8;
  const std::uint64_t content_size = value("content_size") / 8;
  if (content_size < first_event_ || content_size > bytes.size() || content_size > padded_size) {
    throw BadData{"a packet's content size does not match its length"};
  }
  content_ = bytes.substr(0, content_size);
}

template <class T>
T Packet::take(Cursor& cursor, std::size_t alignment) const {
  const std::size_t mask = stream_->header.aligned ? alignment - 1 : 0;
  const std::size_t start = (cursor.offset + mask) & ~mask;
  cursor.offset = start + sizeof(T);
  if (cursor.offset > content_.size()) {
    throw BadData{"an event's header runs past the end of its packet"};
  }
  return load<T>(content_.data() + start);
}

std::uint32_t Packet::read_header(Cursor& cursor) const {
  if (stream_->header.compact) {
    constexpr std::uint32_t id_mask = 31;
    const auto word = take<std::uint32_t>(cursor);
    if ((word & id_mask) != id_mask) {
      cursor.advance(word >> 5U, 27);
      return word & id_mask;
    }
    cursor.offset -= 3;  // The extended form starts in the byte after the id.
  } else if (const auto id = take<std::uint16_t>(cursor); id != 0xffff) {
    cursor.advance(take<std::uint32_t>(cursor), 32);
    return id;
  }
  // The id and the time are a struct, which is aligned as its widest member.
  const auto id = take<std::uint32_t>(cursor, sizeof(std::uint64_t));
  cursor.time = take<std::uint64_t>(cursor);
  return id;
}

}  // namespace clrtap::ctf
