#include "sources/recording/fields.hpp"

namespace clrtap::recording::babeltrace {
namespace {

using FieldKind = Member::Kind;

FieldKind kind_of(const bt_field_class* field_class) {
  constexpr std::pair<bt_field_class_type, FieldKind> kinds[] = {
      {BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER, FieldKind::unsigned_integer},
      {BT_FIELD_CLASS_TYPE_SIGNED_INTEGER, FieldKind::signed_integer},
      {BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL, FieldKind::single},
      {BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL, FieldKind::real},
      {BT_FIELD_CLASS_TYPE_STRING, FieldKind::text},
      {BT_FIELD_CLASS_TYPE_ARRAY, FieldKind::array}};
  for (const auto& [type, kind] : kinds) {
    if (bt_field_class_type_is(bt_field_class_get_type(field_class), type) != 0) {
      return kind;
    }
  }
  return FieldKind::absent;
}

bool is_integer(FieldKind kind) {
  return kind == FieldKind::unsigned_integer || kind == FieldKind::signed_integer;
}

std::uint64_t integer_of(const bt_field* field, FieldKind kind) {
  return kind == FieldKind::unsigned_integer
             ? bt_field_integer_unsigned_get_value(field)
             : static_cast<std::uint64_t>(bt_field_integer_signed_get_value(field));
}

}  // namespace

Member::Member(const bt_field_class* structure, std::string_view name) {
  const std::uint64_t count =
      structure == nullptr ? 0 : bt_field_class_structure_get_member_count(structure);
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto* member = bt_field_class_structure_borrow_member_by_index_const(structure, index);
    if (bt_field_class_structure_member_get_name(member) == name) {
      const auto* field_class = bt_field_class_structure_member_borrow_field_class_const(member);
      index_ = index;
      kind_ = kind_of(field_class);
      if (kind_ == Kind::array) {
        element_kind_ = kind_of(bt_field_class_array_borrow_element_field_class_const(field_class));
      }
    }
  }
}

std::uint64_t Member::integer(const bt_field* structure) const {
  return is_integer(kind_) ? integer_of(in(structure), kind_) : 0;
}

double Member::real(const bt_field* structure) const {
  if (kind_ == Kind::single) {
    return bt_field_real_single_precision_get_value(in(structure));
  }
  return kind_ == Kind::real ? bt_field_real_double_precision_get_value(in(structure)) : 0;
}

std::string_view Member::text(const bt_field* structure) const {
  if (kind_ != Kind::text) {
    return {};
  }
  const bt_field* field = in(structure);
  return {bt_field_string_get_value(field), bt_field_string_get_length(field)};
}

std::size_t Member::length(const bt_field* structure) const {
  return is_integer(element_kind_) ? bt_field_array_get_length(in(structure)) : 0;
}

void Member::copy_bytes(const bt_field* structure, std::size_t first, std::span<char> bytes) const {
  const bt_field* array = in(structure);
  for (char& byte : bytes) {
    byte = static_cast<char>(integer_of(
        bt_field_array_borrow_element_field_by_index_const(array, first++), element_kind_));
  }
}

}  // namespace clrtap::recording::babeltrace
