#pragma once

#include <babeltrace2/babeltrace.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace clrtap::recording::babeltrace {

/// A member of a CTF structure, looked up once per class. libbabeltrace2 aborts if a field is read
/// as the wrong kind, so a member that is absent or of another kind reads here as zero or empty.
class Member {
 public:
  enum class Kind : std::uint8_t {
    absent,
    unsigned_integer,
    signed_integer,
    single,
    real,
    text,
    array
  };

  Member() = default;
  /// `structure` may be null.
  Member(const bt_field_class* structure, std::string_view name);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool present() const { return kind_ != Kind::absent; }

  [[nodiscard]] std::uint64_t integer(const bt_field* structure) const;
  [[nodiscard]] double real(const bt_field* structure) const;
  [[nodiscard]] std::string_view text(const bt_field* structure) const;
  /// The number of elements, or zero if the member is not an array of integers.
  [[nodiscard]] std::size_t length(const bt_field* structure) const;
  /// Fills `bytes` with the low byte of each element from index `first` on. The array must have
  /// that many elements.
  void copy_bytes(const bt_field* structure, std::size_t first, std::span<char> bytes) const;

 private:
  [[nodiscard]] const bt_field* in(const bt_field* structure) const {
    return bt_field_structure_borrow_member_field_by_index_const(structure, index_);
  }

  Kind kind_ = Kind::absent;
  Kind element_kind_ = Kind::absent;
  std::uint64_t index_ = 0;
};

}  // namespace clrtap::recording::babeltrace
