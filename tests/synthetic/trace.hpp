#pragma once

// Writes traces as LTTng-UST does, for the cases that a real session cannot be steered into: every
// split of the bytes, every interleaving, another machine's alignment, and damage.

#include <fmt/core.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "base/time.hpp"

namespace clrtap::synthetic {

struct Dialect {
  bool compact = false;  // The event header that LTTng uses for fewer than 31 classes.
  bool aligned = false;  // As on arm64.
};

/// An event of one of the classes that metadata_text() declares.
struct Record {
  enum Class : std::uint8_t { suspend, start, end, restart, caught, tick, heap_stats };
  Class id = suspend;
  Nanos time = 0;
  std::uint32_t pid = 1;
  std::uint32_t thread = 1;
  std::uint32_t number = 0;  // A collection's, or an amount.
  std::string text;
};

inline std::string metadata_text(Dialect dialect = {}) {
  const auto integer = [&](int bits) {
    return fmt::format("integer {{ size = {}; align = {}; signed = 0; }}", bits,
                       dialect.aligned ? bits : 8);
  };
  std::string text = "/* CTF 1.8; with a brace { and a \"quote */\n";
  for (const int bits : {8, 16, 32, 64}) {
    text += fmt::format("typealias {} := uint{}_t;\n", integer(bits), bits);
  }
  text += fmt::format(R"(
typealias {} := unsigned long;
trace {{ byte_order = le; packet.header := struct {{ uint32_t magic; uint8_t uuid[16]; uint32_t stream_id; }}; }};
env {{ hostname = "a \" ; }} b"; tracer_buffering_scheme = "uid"; tracer_buffering_id = 7; }};
struct packet_context {{ uint64_t timestamp_begin; uint64_t timestamp_end; uint64_t content_size;
  uint64_t packet_size; uint64_t packet_seq_num; unsigned long events_discarded; }};
struct event_header {{ enum : integer {{ size = {}; align = 1; }} {{ compact = 0 ... 30, extended = 31 }} id;
  variant <id> {{ struct {{ uint32_t timestamp; }} compact; }} v; }} align({});
)",
                      integer(64), dialect.compact ? 5 : 16, dialect.aligned ? 32 : 8);
  const auto event = [&](int id, const char* name, const char* fields) {
    text += fmt::format(
        "event {{ name = \"DotNETRuntime:{}\"; id = {}; stream_id = 0; fields := struct {{ {} }}; "
        "}};\n",
        name, id, fields);
  };
  event(Record::suspend, "GCSuspendEEBegin_V1", "uint32_t _Reason;");  // Before its stream.
  text += R"(stream { id = 0; event.header := struct event_header;
  packet.context := struct packet_context;
  event.context := struct { uint32_t _vpid; uint32_t _vtid; }; };)";
  event(Record::start, "GCStart_V2", "uint32_t _Count; uint32_t _Depth;");
  event(Record::end, "GCEnd_V1", "uint32_t _Count; uint32_t _Depth;");
  event(Record::restart, "GCRestartEEEnd_V1", "");
  event(Record::caught, "ExceptionCatchStart", "string _MethodName; uint16_t _ClrInstanceID;");
  event(Record::tick, "GCAllocationTick_V4", "string _TypeName; uint64_t _AllocationAmount64;");
  event(Record::heap_stats, "GCHeapStats_V1",
        "uint32_t ____data___length; uint8_t ___data__[ ____data___length ];");
  return text;
}

class Writer {
 public:
  explicit Writer(bool aligned = false) : aligned_{aligned} {}

  void align(std::size_t size) {
    bytes.resize(aligned_ ? (bytes.size() + size - 1) / size * size : bytes.size());
  }
  template <class... T>
  void put(const T&... values) {
    ((align(alignof(T)), bytes.append(reinterpret_cast<const char*>(&values), sizeof(T))), ...);
  }

  std::string bytes;

 private:
  bool aligned_;
};

/// The metadata stream: the text in small packets with padding.
inline std::string metadata_stream(const std::string& text) {
  Writer out;
  for (std::size_t at = 0; at < text.size(); at += 300) {
    const std::string piece = text.substr(at, 300);
    const auto bits = static_cast<std::uint32_t>((37 + piece.size()) * 8);
    out.put(0x75D11D57U, std::array<char, 20>{}, bits, bits + 24, std::array<char, 5>{});
    out.bytes += piece + std::string(3, '\0');
  }
  return out.bytes;
}

struct Packet {
  Nanos begin = 0;
  Nanos end = 0;
  std::uint64_t sequence_number = 0;
  std::uint64_t discarded = 0;
  std::vector<Record> records;
};

inline void write_header(Writer& out, Dialect dialect, const Record& record, Nanos previous) {
  const bool fits = record.time - previous < Nanos{1} << (dialect.compact ? 27U : 32U);
  const auto low_bits = static_cast<std::uint32_t>(record.time);
  out.align(dialect.compact ? 4 : 2);
  if (fits && dialect.compact) {
    out.put((low_bits << 5U) | record.id);
  } else if (fits) {
    out.put(std::uint16_t{record.id}, low_bits);
  } else {
    dialect.compact ? out.put(std::uint8_t{31}) : out.put(std::uint16_t{0xffff});
    out.align(8);
    out.put(std::uint32_t{record.id}, record.time);
  }
}

inline void write_payload(Writer& out, const Record& record) {
  if (record.id == Record::suspend) {
    out.put(1U);
  } else if (record.id == Record::start || record.id == Record::end) {
    out.put(record.number, record.number % 3);
  } else if (record.id == Record::caught) {
    out.bytes += record.text + '\0';
    out.put(std::uint16_t{});
  } else if (record.id == Record::tick) {
    out.align(8);
    out.bytes += record.text + '\0';
    out.put(std::uint64_t{record.number});
  } else if (record.id == Record::heap_stats) {
    out.put(94U, record.number, std::array<char, 90>{});
  }
}

inline std::string packet_bytes(const Packet& packet, Dialect dialect = {}) {
  const auto write = [&](std::uint64_t bits) {
    Writer out{dialect.aligned};
    out.put(0xC1FC1FC1U, std::array<char, 16>{}, 0U, packet.begin, packet.end, bits, bits,
            packet.sequence_number, packet.discarded);
    Nanos previous = packet.begin;
    for (const Record& record : packet.records) {
      write_header(out, dialect, record, std::exchange(previous, record.time));
      out.put(record.pid, record.thread);
      write_payload(out, record);
    }
    return out.bytes;
  };
  return write(write(0).size() * 8);
}

}  // namespace clrtap::synthetic
