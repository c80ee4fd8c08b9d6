#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace clrtap::eventpipe {

/// Reads little-endian values off the front of a message. Throws BadData past its end.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_{bytes} {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  std::string_view take(std::size_t size) {
    require(size <= rest_.size());
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  template <class Number>
  Number number() {
    return load<Number>(take(sizeof(Number)).data());
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = number<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    throw BadData{"a number is longer than ten bytes"};
  }

  /// Reads a null-terminated UTF-16 string, and returns it as UTF-8.
  std::string text() {
    const char* start = rest_.data();
    while (number<char16_t>() != 0) {
    }
    std::string converted;
    assign_utf8_from_utf16(converted, {start, rest_.data() - sizeof(char16_t)});
    return converted;
  }

  /// Like text(), for a string preceded by its length in UTF-16 units. A string of length zero has
  /// no terminator.
  std::string counted_text() {
    Cursor units{take(std::size_t{number<std::uint32_t>()} * sizeof(char16_t))};
    return units.at_end() ? std::string{} : units.text();
  }

 private:
  static void require(bool enough) {
    if (!enough) {
      throw BadData{"a message ends in the middle of a field"};
    }
  }

  std::string_view rest_;
};

}  // namespace clrtap::eventpipe
