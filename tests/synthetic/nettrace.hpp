#pragma once

// Writes nettrace streams, for the cases that a real runtime cannot be steered into.

#include <array>
#include <string>
#include <vector>

#include "sources/eventpipe/nettrace.hpp"

namespace clrtap::synthetic {

template <class... Number>
std::string packed(Number... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof(numbers)), ...);
  return bytes;
}

inline std::string utf16(std::string_view ascii) {
  std::string bytes;
  for (const char character : ascii) {
    bytes += packed(static_cast<char16_t>(character));
  }
  return bytes + packed(u'\0');
}

class Nettrace {
 public:
  /// Each class's key is its number in the runtime's manifest.
  enum Class : std::uint8_t { gc_start = 1, gc_end = 2, thrown = 80, caught = 250, counter = 99 };
  enum Form : std::uint8_t { compressed, uncompressed, netperf };
  struct Event {
    Class type = thrown;
    std::uint64_t thread = 1;
    std::uint32_t sequence = 1;
    Nanos time = 0;
    std::string payload;
    bool is_sorted = false;
  };

  static std::string throw_of(std::string_view type, std::uint16_t flags = 0) {
    return utf16(type) + utf16("message") + packed(std::uint64_t{}, 0, flags, std::uint16_t{});
  }
  static std::string any_catch() { return std::string(16, '\0') + utf16("Catcher"); }

  explicit Nettrace(Nanos start = 0, Form form = compressed) : form_{form} {
    bytes = (is_netperf() ? "" : "Nettrace") + packed(20) + "!FastSerialization.1";
    begin_object("Trace", is_netperf() ? 3 : 4);
    const std::array<std::uint16_t, 8> date{2024, 2, 4, 29, 1, 2, 3, 4};
    bytes += packed(date, start, second, 8, 4242, 2, 0) + '\6';
    std::vector<Event> classes;
    for (const std::uint32_t id : {gc_start, gc_end, thrown, caught, counter}) {
      const bool polled = id == counter;
      classes.push_back(
          {.type = Class{},
           .sequence = 0,
           .payload = packed(id) +
                      utf16(polled ? "System.Runtime" : "Microsoft-Windows-DotNETRuntime") +
                      packed(id) + utf16(polled ? "EventCounters" : "") +
                      packed(std::uint64_t{}, 1, 4, 0)});
    }
    block(is_netperf() ? "EventBlock" : "MetadataBlock", records(classes));
  }

  Nettrace& events(const std::vector<Event>& events) {
    return block("EventBlock", records(events));
  }

  Nettrace& sequence_point(Nanos time, std::uint64_t thread, std::uint32_t sequence) {
    return block("SPBlock", packed(time, 1, thread, sequence));
  }

  Nettrace& block(std::string_view type, const std::string& body) {
    begin_object(type, 2);
    bytes += packed(static_cast<std::uint32_t>(body.size()));
    bytes.append((0 - bytes.size()) % 4, '\0');
    bytes += body + '\6';
    return *this;
  }

  std::string bytes;

 private:
  [[nodiscard]] bool is_netperf() const { return form_ == netperf; }

  static std::string varint(std::uint64_t value) {
    std::string bytes;
    for (; value >= 0x80; value >>= 7U) {
      bytes += static_cast<char>(value | 0x80U);
    }
    return bytes + static_cast<char>(value);
  }

  void begin_object(std::string_view type, int version) {
    bytes += (is_netperf() ? "\4\4\1" : "\5\5\1") +
             packed(version, version, static_cast<int>(type.size()));
    bytes.append(type) += '\6';
  }

  [[nodiscard]] std::string records(const std::vector<Event>& events) const {
    const std::uint16_t flags = form_ == compressed ? 1 : 0;
    std::string body = is_netperf() ? "" : packed(std::uint16_t{20}, flags, Nanos{}, Nanos{});
    Event previous{.sequence = 0};
    for (const Event& event : events) {
      const auto size = static_cast<std::uint32_t>(event.payload.size());
      if (is_netperf()) {
        const std::uint32_t padding = (0 - size) % 4;
        body += packed(56 + size + padding, std::uint32_t{event.type},
                       static_cast<std::uint32_t>(event.thread), event.time, std::array<char, 32>{},
                       size) +
                event.payload + std::string(4 + padding, '\0');
      } else if (form_ == compressed) {
        body += static_cast<char>(event.is_sorted ? 0xC7 : 0x87) + varint(event.type) +
                varint(event.sequence - previous.sequence - 1) + varint(event.thread) + varint(0) +
                varint(event.thread) + varint(event.time - previous.time) + varint(size) +
                event.payload;
      } else {
        body += packed(76 + size, event.type | (event.is_sorted ? 1U << 31U : 0), event.sequence,
                       event.thread, event.thread, 0, 0, event.time, std::array<char, 32>{}, size) +
                event.payload + std::string((0 - size) % 4, '\0');
      }
      previous = event;
    }
    return body;
  }

  Form form_;
};

}  // namespace clrtap::synthetic
