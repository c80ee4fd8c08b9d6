#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sources/ctf/layout.hpp"
#include "sources/ctf/tsdl.hpp"

namespace clrtap::ctf {

struct EventClass {
  std::size_t index = 0;  // Dense across the trace, for a reader's own tables.
  std::string name;
  Layout layout;  // The stream's contexts, then the event's own fields.
};

/// One of the two event headers that LTTng writes. Each has a short form with the low bits of the
/// time, and an extended one behind an id of all ones.
struct EventHeader {
  bool compact = false;  // A 5-bit id and 27 bits of time; else 16 and 32 bits.
  bool aligned = false;  // Naturally, as on machines without cheap unaligned access.
};

struct StreamClass {
  Layout packet_context;
  EventHeader header;
  Struct event_context;
  std::vector<std::unique_ptr<EventClass>> events;  // By id, with holes.
};

/// What a trace's metadata has said so far. It only ever grows.
class Metadata {
 public:
  /// Exceeding a limit throws BadData. One runtime's events take about 400 kB and 500 classes.
  static constexpr std::size_t max_size = std::size_t{32} * 1024 * 1024;
  static constexpr std::size_t max_event_classes = 65536;
  static constexpr std::size_t max_stream_classes = 64;
  static constexpr std::size_t max_fields = 1'000'000;

  /// Takes more of the metadata stream, which is text or packets of it, cut anywhere. Throws
  /// BadData.
  void append(std::string_view bytes);
  void append_text(std::string_view text);
  /// Takes text that ends with a whole statement. Throws BadData if it does not, or is damaged.
  /// Later statements can still be appended after that.
  void append_statements(std::string_view text);

  [[nodiscard]] const std::string& uuid() const { return uuid_; }
  [[nodiscard]] const Layout& packet_header() const { return packet_header_; }
  [[nodiscard]] bool has_streams() const { return !streams_.empty(); }
  /// Throws BadData if there is none.
  [[nodiscard]] const StreamClass& stream_class(std::uint64_t id) const;
  [[nodiscard]] const Block& environment() const { return environment_; }
  [[nodiscard]] const Block& clock() const { return clock_; }

 private:
  void add_stream(const Block& block);
  void add_event(Block block);
  void compile(const Block& event);

  bool is_plain_text_ = false;
  std::string unparsed_;
  std::size_t size_ = 0;
  std::size_t event_classes_ = 0;
  std::size_t fields_ = 0;
  TsdlParser parser_;
  std::string uuid_;
  Layout packet_header_;
  Block environment_;
  Block clock_;
  std::map<std::uint64_t, StreamClass> streams_;
  /// For an app that is already running, LTTng describes the events before their stream.
  std::vector<Block> early_events_;
};

}  // namespace clrtap::ctf
