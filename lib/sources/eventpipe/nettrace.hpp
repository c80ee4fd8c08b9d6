#pragma once

// Versions 4 and 5 of the nettrace format, which every runtime from .NET Core 3.0 to 10 writes:
// src/TraceEvent/EventPipe/NetTraceFormat_v5.md in microsoft/perfview. They also write its
// predecessor netperf on request, which NetPerfFormat.md there describes.

#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace clrtap::eventpipe {

constexpr std::string_view nettrace_magic = "Nettrace";
/// A runtime writes a block out when the next record would take it past this, or a flush ends.
constexpr std::size_t full_block_size = std::size_t{100} * 1024;

struct TraceHeader {
  Nanos start = 0;       // On the process's monotonic clock, like every other time here.
  Nanos unix_start = 0;  // The same moment, to the millisecond.
  std::uint32_t pointer_size = 0;
  std::uint32_t pid = 0;
};

struct EventClass {
  std::uint32_t key = 0;  // The number by which records refer to this class.
  std::string provider;
  std::uint32_t id = 0;
  std::string name;  // Empty for most of the runtime's own events.
  std::uint32_t version = 0;
};

struct Record {
  std::uint32_t class_key = 0;
  /// Each writer numbers its events from one, dropped ones included. Always zero in netperf.
  std::uint32_t sequence = 0;
  std::uint64_t writer = 0;  // The thread that wrote it.
  std::uint64_t thread = 0;  // The thread that it is about, nearly always the same.
  Nanos time = 0;
  bool is_sorted = false;  // No record that follows is earlier.
  std::string_view payload;
  // Only netperf has these two.
  std::size_t stack_size = 0;
  std::uint64_t flush =
      0;  // The runtime sends what it holds ten times a second. This counts those.
};

/// Splits a stream into its parts as the bytes arrive. It buffers no bytes, and skips stacks.
class NettraceDecoder {
 public:
  class Handler {
   public:
    virtual void on_header(const TraceHeader& header) = 0;
    virtual void on_class(const EventClass& event_class) = 0;
    virtual void on_record(const Record& record) = 0;
    /// Every record before `time` has been passed on.
    virtual void on_sequence_point(Nanos time) = 0;
    /// By the latest sequence point, `writer` had got at least as far as `sequence`.
    virtual void on_writer(std::uint64_t writer, std::uint32_t sequence) = 0;

   protected:
    ~Handler() = default;
  };

  NettraceDecoder(Handler& handler, std::size_t max_block_size)
      : handler_{handler}, max_block_size_{max_block_size} {}

  /// Decodes the whole objects at the front of `bytes`, and returns their size. The rest must be
  /// offered again. Throws BadData.
  std::size_t consume(std::string_view bytes);
  /// How many bytes the next call needs if it is to get further.
  [[nodiscard]] std::size_t needed() const { return needed_; }
  /// Whether the end mark has been read. Whatever follows it is ignored.
  [[nodiscard]] bool has_ended() const { return stage_ == Stage::ended; }

 private:
  enum class Stage : std::uint8_t { magic, header, blocks, ended };

  /// Each of these returns the number of bytes read, or zero if `bytes` is too short.
  std::size_t read_magic(std::string_view bytes);
  std::size_t read_object(std::string_view bytes);
  bool has(std::string_view bytes, std::size_t size);

  void read_header(std::string_view bytes);
  void read_records(std::string_view block, bool are_classes);
  void read_netperf_records(std::string_view block);
  void pass_on(Record in_ticks, bool is_class);
  void read_sequence_point(std::string_view block);
  [[nodiscard]] Nanos in_nanoseconds(std::uint64_t ticks) const;

  Handler& handler_;
  std::size_t max_block_size_;
  Stage stage_ = Stage::magic;
  bool is_netperf_ = false;
  std::uint64_t flush_ = 0;
  std::size_t last_block_size_ = 0;
  std::size_t needed_ = 1;
  std::uint64_t offset_ = 0;  // Blocks are aligned from the start of the stream.
  std::uint64_t ticks_per_second_ = second;
};

}  // namespace clrtap::eventpipe
