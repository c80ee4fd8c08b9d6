#include "sources/eventpipe/nettrace.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "sources/eventpipe/cursor.hpp"

namespace clrtap::eventpipe {
namespace {

using namespace std::string_view_literals;

constexpr auto serializer_name = "\x14\0\0\0!FastSerialization.1"sv;
constexpr auto object_and_type_begin = "\5\5\1"sv;
constexpr auto netperf_object_and_type_begin = "\4\4\1"sv;
constexpr char null_tag = 1;
constexpr char end_tag = 6;
constexpr std::size_t type_prefix_size = 15;  // Three tags, two versions, the name's length.
constexpr std::size_t max_type_name_size = 64;
constexpr std::size_t trace_header_size = 48;
constexpr std::size_t activity_id_size = 16;

void expect(bool holds, const char* complaint) {
  if (!holds) {
    throw BadData{complaint};
  }
}

/// Updates the previous record's fields. Its time is still in ticks.
void read_compressed(Cursor& block, Record& record) {
  const auto flags = block.number<std::uint8_t>();
  const auto has = [flags](unsigned bit) { return (flags & bit) != 0; };
  if (has(1)) {
    record.class_key = static_cast<std::uint32_t>(block.varint());
  }
  if (has(2)) {
    record.sequence += static_cast<std::uint32_t>(block.varint());
    record.writer = block.varint();
    block.varint();  // Processor
  }
  record.sequence += record.class_key != 0 ? 1 : 0;
  if (has(4)) {
    record.thread = block.varint();
  }
  if (has(8)) {
    block.varint();  // Stack
  }
  record.time += block.varint();
  block.take((has(16) ? activity_id_size : 0) + (has(32) ? activity_id_size : 0));
  record.is_sorted = has(64);
  record.payload = block.take(has(128) ? block.varint() : record.payload.size());
}

void read_uncompressed(Cursor& block, Record& record) {
  constexpr std::uint32_t sorted_bit = 1U << 31U;
  const std::size_t size = block.number<std::uint32_t>();
  Cursor fields{block.take((size + 3) / 4 * 4)};
  const auto key = fields.number<std::uint32_t>();
  record.class_key = key & ~sorted_bit;
  record.is_sorted = (key & sorted_bit) != 0;
  record.sequence = fields.number<std::uint32_t>();
  record.thread = fields.number<std::uint64_t>();
  record.writer = fields.number<std::uint64_t>();
  fields.take(8);  // Processor, stack
  record.time = fields.number<std::uint64_t>();
  fields.take(2 * activity_id_size);
  record.payload = fields.take(fields.number<std::uint32_t>());
}

Record read_netperf(Cursor& block) {
  Cursor fields{block.take(block.number<std::uint32_t>())};
  Record record{.class_key = fields.number<std::uint32_t>(), .is_sorted = true};
  record.writer = record.thread = fields.number<std::uint32_t>();
  record.time = fields.number<std::uint64_t>();
  fields.take(2 * activity_id_size);
  record.payload = fields.take(fields.number<std::uint32_t>());
  record.stack_size = fields.take(fields.number<std::uint32_t>()).size();
  return record;
}

EventClass read_class(Cursor fields) {
  EventClass described{.key = fields.number<std::uint32_t>(),
                       .provider = fields.text(),
                       .id = fields.number<std::uint32_t>(),
                       .name = fields.text()};
  fields.take(8);  // Keywords
  described.version = fields.number<std::uint32_t>();
  return described;
}

}  // namespace

std::size_t NettraceDecoder::consume(std::string_view bytes) {
  std::size_t used = 0;
  while (!has_ended()) {
    const std::string_view rest = bytes.substr(used);
    const std::size_t size = stage_ == Stage::magic ? read_magic(rest) : read_object(rest);
    if (size == 0) {
      return used;
    }
    used += size;
    offset_ += size;
  }
  return bytes.size();
}

bool NettraceDecoder::has(std::string_view bytes, std::size_t size) {
  needed_ = size;
  return bytes.size() >= size;
}

std::size_t NettraceDecoder::read_magic(std::string_view bytes) {
  if (!has(bytes, nettrace_magic.size() + serializer_name.size())) {
    return 0;
  }
  stage_ = Stage::header;
  is_netperf_ = bytes.starts_with(serializer_name);
  if (is_netperf_) {
    return serializer_name.size();
  }
  expect(bytes.starts_with(nettrace_magic), "this is not a nettrace stream");
  expect(bytes.substr(nettrace_magic.size()).starts_with(serializer_name),
         "only versions 4 and 5 of the nettrace format can be read");
  return needed_;
}

std::size_t NettraceDecoder::read_object(std::string_view bytes) {
  if (stage_ == Stage::blocks && bytes.starts_with(null_tag)) {
    stage_ = Stage::ended;
    return 1;
  }
  if (!has(bytes, bytes.empty() ? 1 : type_prefix_size)) {
    return 0;
  }
  Cursor object{bytes};
  expect(object.take(3) == (is_netperf_ ? netperf_object_and_type_begin : object_and_type_begin),
         "an object does not begin where one should");
  object.take(4);  // Its version
  const auto oldest_reader = object.number<std::uint32_t>();
  const std::size_t name_size = object.number<std::uint32_t>();
  expect(name_size <= max_type_name_size, "an object's type has too long a name");
  std::size_t start = type_prefix_size + name_size + 1;
  if (!has(bytes, start + 4)) {
    return 0;
  }
  const std::string_view type = object.take(name_size);
  expect(object.number<char>() == end_tag, "an object's type does not end where it should");
  const bool is_header = stage_ == Stage::header;
  expect(is_header == (type == "Trace"), "the trace header must come first, and once");
  expect(oldest_reader <= (is_header ? 5 : 2), "an object is of a later version of the format");

  const std::size_t size = is_header ? trace_header_size : object.number<std::uint32_t>();
  if (size > max_block_size_) {
    throw BadData{fmt::format("a block has {} bytes; the limit is {}", size, max_block_size_)};
  }
  if (!is_header) {
    start += 4 + ((0 - (offset_ + start)) % 4);
  }
  if (!has(bytes, start + size + 1)) {
    return 0;
  }
  expect(bytes[start + size] == end_tag, "an object does not end where it should");
  const std::string_view body = bytes.substr(start, size);
  if (is_header) {
    read_header(body);
  } else if (is_netperf_) {
    read_netperf_records(body);
  } else if (type == "EventBlock" || type == "MetadataBlock") {
    read_records(body, type == "MetadataBlock");
  } else if (type == "SPBlock") {
    read_sequence_point(body);
  }
  return needed_;
}

void NettraceDecoder::read_header(std::string_view bytes) {
  Cursor fields{bytes};
  const auto [year, month, weekday, day, hours, minutes, seconds, milliseconds] =
      fields.number<std::array<std::uint16_t, 8>>();
  const std::chrono::year_month_day date{std::chrono::year{year}, std::chrono::month{month},
                                         std::chrono::day{day}};
  const auto days = date.ok() ? std::chrono::sys_days{date}.time_since_epoch().count() : 0;
  const auto start = fields.number<std::uint64_t>();
  ticks_per_second_ = fields.number<std::uint64_t>();
  expect(ticks_per_second_ != 0, "the trace's clock has no frequency");
  const TraceHeader header{
      .start = in_nanoseconds(start),
      .unix_start = (((((static_cast<Nanos>(days) * 24) + hours) * 60) + minutes) * minute) +
                    (seconds * second) + (milliseconds * millisecond),
      .pointer_size = fields.number<std::uint32_t>(),
      .pid = fields.number<std::uint32_t>()};
  expect(header.pointer_size == 4 || header.pointer_size == 8, "a pointer must be 4 or 8 bytes");
  stage_ = Stage::blocks;
  handler_.on_header(header);
}

void NettraceDecoder::read_records(std::string_view block, bool are_classes) {
  Cursor rest{block};
  Cursor header{block};
  rest.take(header.number<std::uint16_t>());
  const auto read =
      (header.number<std::uint16_t>() & 1U) != 0 ? read_compressed : read_uncompressed;
  for (Record in_ticks; !rest.at_end();) {
    read(rest, in_ticks);
    pass_on(in_ticks, are_classes);
  }
}

void NettraceDecoder::read_netperf_records(std::string_view block) {
  const std::size_t first_size = block.empty() ? 0 : Cursor{block}.number<std::uint32_t>() + 4UL;
  if (std::exchange(last_block_size_, block.size()) + first_size < full_block_size) {
    ++flush_;
  }
  for (Cursor rest{block}; !rest.at_end();) {
    Record record = read_netperf(rest);
    record.flush = flush_;
    pass_on(record, record.class_key == 0);
  }
}

void NettraceDecoder::pass_on(Record in_ticks, bool is_class) {
  if (is_class) {
    handler_.on_class(read_class(Cursor{in_ticks.payload}));
  } else {
    in_ticks.time = in_nanoseconds(in_ticks.time);
    handler_.on_record(in_ticks);
  }
}

void NettraceDecoder::read_sequence_point(std::string_view block) {
  Cursor fields{block};
  handler_.on_sequence_point(in_nanoseconds(fields.number<std::uint64_t>()));
  for (auto writers = fields.number<std::uint32_t>(); writers > 0; --writers) {
    const auto writer = fields.number<std::uint64_t>();
    handler_.on_writer(writer, fields.number<std::uint32_t>());
  }
}

Nanos NettraceDecoder::in_nanoseconds(std::uint64_t ticks) const {
  if (ticks_per_second_ == second) {
    return ticks;  // Always so on Linux.
  }
  return (ticks / ticks_per_second_ * second) +
         (ticks % ticks_per_second_ * second / ticks_per_second_);
}

}  // namespace clrtap::eventpipe
