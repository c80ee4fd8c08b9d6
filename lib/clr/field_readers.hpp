#pragma once

// Visitors for an event's `fields`. Each takes `visit(name, member)`, `skip(bytes, pointers)`,
// `skip_text()` and `has_more(bytes)`.

#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "clr/events.hpp"

namespace clrtap::clr {

/// The name of a packed event's only field. The runtime packs an event that has an array or more
/// than nine fields into bytes that the metadata does not describe.
constexpr std::string_view packed_field = "__data__";

/// Reads the manifest's binary form: host byte order, no padding, and strings in UTF-16.
class PackedReader {
 public:
  /// An event may read one text field, whose UTF-8 form is stored in `scratch`.
  PackedReader(std::string_view bytes, std::size_t pointer_size, std::string& scratch)
      : rest_{bytes}, pointer_size_{pointer_size}, text_{scratch} {}

  /// False if the bytes ended before the fields did.
  [[nodiscard]] bool complete() const { return complete_; }

  template <class Number>
  void operator()(std::string_view /*name*/, Number& number) {
    if (const char* bytes = take(sizeof(number))) {
      number = load<Number>(bytes);
    }
  }

  void operator()(std::string_view /*name*/, Pointer& pointer) {
    if (const char* bytes = take(pointer_size_)) {
      pointer.value = pointer_size_ == 8 ? load<U64>(bytes) : load<U32>(bytes);
    }
  }

  void operator()(std::string_view /*name*/, Text& text) {
    assign_utf8_from_utf16(text_, take_text());
    text = text_;
  }

  void skip(std::size_t bytes, std::size_t pointers = 0) {
    take(bytes + (pointers * pointer_size_));
  }
  void skip_text() { take_text(); }
  [[nodiscard]] bool has_more(std::size_t bytes) const { return rest_.size() >= bytes; }

 private:
  const char* take(std::size_t size) {
    if (size > rest_.size()) {
      complete_ = false;
      rest_ = {};
      return nullptr;
    }
    const char* bytes = rest_.data();
    rest_.remove_prefix(size);
    return bytes;
  }

  std::string_view take_text() {
    std::size_t size = 0;
    while (size + 2 <= rest_.size() && load<U16>(rest_.data() + size) != 0) {
      size += 2;
    }
    const char* bytes = take(size + 2);
    return bytes == nullptr ? std::string_view{} : std::string_view{bytes, size};
  }

  std::string_view rest_;
  std::size_t pointer_size_;
  std::string& text_;
  bool complete_ = true;
};

/// Base of the visitors that find fields by name, and so have nothing to skip.
struct ByName {
  static void skip(std::size_t /*bytes*/, std::size_t /*pointers*/ = 0) {}
  static void skip_text() {}
  static bool has_more(std::size_t /*bytes*/) { return true; }
};

/// The names of the fields that `payload`'s type reads, in order. A source resolves them once for
/// each event class, and then reads with a NamedReader.
std::vector<std::string_view> field_names(Payload payload);

/// Reads from a trace's own typed fields. `Source` has `present`, `integer`, `real` and `text`,
/// each taking a position in field_names().
template <class Source>
class NamedReader : public ByName {
 public:
  explicit NamedReader(Source source) : source_{source} {}

  template <class T>
  void operator()(std::string_view /*name*/, T& member) {
    const std::size_t index = next_++;
    if (!source_.present(index)) {
      return;
    }
    if constexpr (std::is_same_v<T, Text>) {
      member = source_.text(index);
    } else if constexpr (std::is_same_v<T, double>) {
      member = source_.real(index);
    } else if constexpr (std::is_same_v<T, Pointer>) {
      member.value = source_.integer(index);
    } else {
      member = static_cast<T>(source_.integer(index));
    }
  }

 private:
  Source source_;
  std::size_t next_ = 0;
};

}  // namespace clrtap::clr
