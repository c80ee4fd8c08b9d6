#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace clrtap {

/// Writes or reads one protobuf message. The same class goes both ways, so that a type lists its
/// members once:
///
///     void persist(Archive& archive) {
///       archive.fields(1, name_, total_);  // Tags 1 and 2.
///       archive.dropped<bool>();           // Tag 3 was a bool, and is never used again.
///       archive.fields(4, buckets_);
///       archive.added(5, unit_);           // Newer than checkpoint format 1.
///     }
///
/// A field is a number, a string, a pair, an optional, a container, a type with a `persist` method,
/// or a function that takes the Archive of a nested message. Reading passes over unknown tags. If a
/// field is absent, an optional or a container becomes empty and anything else keeps its value.
/// Malformed input throws BadData.
///
/// A member must keep its tag for good. It must also keep its place in the list, because checkpoint
/// format 1 is untagged: it has the bare values in the listed order, with no sign of nesting.
class Archive {
 public:
  using Tag = std::uint32_t;
  enum class Encoding : std::uint8_t { tagged, untagged };

  /// Appends to `output`.
  explicit Archive(std::string* output, Encoding encoding = Encoding::tagged)
      : output_{output}, encoding_{encoding} {}
  /// Reads from `input`, which must outlive the archive.
  explicit Archive(std::string_view input, Encoding encoding = Encoding::tagged)
      : input_{input}, encoding_{encoding} {}

  [[nodiscard]] bool reading() const { return output_ == nullptr; }
  [[nodiscard]] Encoding encoding() const { return encoding_; }
  [[nodiscard]] bool is_tagged() const { return encoding_ == Encoding::tagged; }

  /// Fields with consecutive tags, of which the first has `tag`.
  void fields(Tag tag, auto&&... values) { (field(tag++, values), ...); }

  /// Like fields(), for fields that were added after format 1.
  void added(Tag tag, auto&&... values) {
    if (is_tagged()) {
      fields(tag, values...);
    }
  }

  /// Skips fields of these types, which only format 1 has.
  template <class... T>
  void dropped() {
    if (!is_tagged()) {
      fields(1, T{}...);
    }
  }

  /// Stores all the numbers in `value` as one packed field. That is much smaller and faster for a
  /// long list, but the types within can hold no string, and never gain or lose a field.
  void packed(Tag tag, auto& value) {
    message(tag, Encoding::untagged, [&](Archive& numbers) { numbers.field(1, value); });
  }

  /// A repeated field whose elements the caller creates or finds itself. `element` is called `size`
  /// times when writing, and once for each stored element when reading.
  using Element = std::function<void(Archive& archive, std::size_t index)>;
  void list(Tag tag, std::size_t size, const Element& element);
  /// Like list(), where format 1 stores no count because the reader already knows `size`.
  void list_of_known_size(Tag tag, std::size_t size, const Element& element);

 private:
  void number(Tag tag, std::uint64_t& value);
  void field(Tag tag, std::string_view& text);
  void field(Tag tag, std::string& text);
  void message(Tag tag, Encoding encoding, const std::function<void(Archive&)>& content);

  template <class T>
  static constexpr bool is_message = std::is_invocable_v<T&, Archive&> || requires(T& value) {
    value.second;
  } || requires(T& value, Archive& archive) { value.persist(archive); };

  /// Reads or writes `value` as the whole of this archive's message.
  template <class T>
  void content(T& value) {
    if constexpr (!is_message<T>) {
      field(1, value);
    } else if constexpr (std::is_invocable_v<T&, Archive&>) {
      value(*this);
    } else if constexpr (requires { value.persist(*this); }) {
      value.persist(*this);
    } else {
      // Only a map's key is const, and a map's own entries are never read into.
      fields(1, const_cast<std::remove_const_t<typename T::first_type>&>(value.first),
             value.second);
    }
  }

  template <class T, std::size_t Size>
  void field(Tag tag, std::array<T, Size>& values) {
    list_of_known_size(tag, Size, [&](Archive& one, std::size_t at) { one.content(values[at]); });
  }

  template <class T>
  void field(Tag tag, std::optional<T>& value) {
    if (reading()) {
      value.reset();
    }
    list(tag, value ? 1 : 0,
         [&](Archive& one, std::size_t) { one.content(value ? *value : value.emplace(T{})); });
  }

  template <class T>
  void field(Tag tag, T& value) {
    if constexpr (is_message<T>) {
      message(tag, encoding_, [&](Archive& nested) { nested.content(value); });
    } else if constexpr (std::is_same_v<T, double>) {
      auto bits = std::bit_cast<std::uint64_t>(value);
      number(tag, bits);
      value = std::bit_cast<double>(bits);
    } else if constexpr (std::is_scalar_v<T>) {
      auto wide = static_cast<std::uint64_t>(value);
      number(tag, wide);
      value = static_cast<T>(wide);
    } else if (reading()) {
      // The container grows one element at a time, so that a corrupt count exhausts the input, not
      // the memory.
      value.clear();
      list(tag, 0, [&](Archive& one, std::size_t) { one.read_element(value); });
    } else {
      auto next = value.begin();
      list(tag, value.size(), [&](Archive& one, std::size_t) { one.content(*next++); });
    }
  }

  template <class Container>
  void read_element(Container& container) {
    if constexpr (requires { typename Container::mapped_type; }) {
      typename Container::key_type key{};
      field(1, key);
      field(2, container[key]);
    } else {
      content(container.emplace_back());
    }
  }

  std::string* output_ = nullptr;
  std::string_view input_;
  Encoding encoding_;
};

/// Encodes `value`, which has a `persist` method, as a protobuf message.
std::string encode(auto& value) {
  std::string bytes;
  Archive archive{&bytes};
  value.persist(archive);
  return bytes;
}

void decode(std::string_view bytes, auto& value) {
  Archive archive{bytes};
  value.persist(archive);
}

}  // namespace clrtap
