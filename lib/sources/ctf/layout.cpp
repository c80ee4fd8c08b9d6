#include "sources/ctf/layout.hpp"

#include <bit>

namespace clrtap::ctf {
namespace {

constexpr std::uint64_t max_array_length = 65536;

std::uint8_t size_of(const Field& field) {
  const std::uint64_t bits = field.type.bits;
  const std::uint64_t fewest = field.type.kind == Type::Kind::real ? 32 : 8;
  const bool is_number =
      field.type.kind == Type::Kind::integer || field.type.kind == Type::Kind::real;
  if (!is_number || bits < fewest || bits > 64 || !std::has_single_bit(bits) ||
      field.array_length.value_or(0) > max_array_length) {
    throw UnsupportedType{"field '" + field.name + "' has a type that clrtap cannot read"};
  }
  return static_cast<std::uint8_t>(bits / 8);
}

}  // namespace

Layout::Layout(const std::vector<Struct>& structs) {
  for (const Struct& structure : structs) {
    if (!structure.fields.empty()) {
      open_run(structure.alignment_bits);
    }
    for (const Field& field : structure.fields) {
      add(field);
    }
  }
}

Place Layout::find(std::string_view name) const {
  Place found;
  for (const auto& [field_name, place] : places_) {
    found = field_name == name ? place : found;
  }
  return found;
}

void Layout::overrun() { throw BadData{"an event runs past the end of its packet"}; }

/// The run that the next field joins, padded to that field's alignment.
Layout::Run& Layout::open_run(std::uint64_t alignment_bits) {
  if (!std::has_single_bit(alignment_bits) || alignment_bits > 128) {
    throw BadData{"metadata has an impossible alignment"};
  }
  const auto mask = static_cast<std::uint8_t>((alignment_bits - 1) / 8);
  if (runs_.empty() || runs_.back().tail != Run::Tail::none || runs_.back().alignment_mask < mask) {
    if (runs_.size() == Record::max_runs) {
      throw BadData{"an event has too many strings and sequences"};
    }
    runs_.emplace_back().alignment_mask = mask;
  }
  Run& run = runs_.back();
  run.size = (run.size + mask) & ~std::uint32_t{mask};
  return run;
}

void Layout::add(const Field& field) {
  Run& run = open_run(field.type.alignment_bits);
  Place place{.kind = Place::Kind::bytes,
              .run = static_cast<std::uint8_t>(runs_.size() - 1),
              .offset = run.size};
  if (!field.sequence_length.empty()) {
    run.tail = Run::Tail::sequence;
    run.element_size = size_of(field);
    run.length = find(field.sequence_length);
    if (run.length.kind != Place::Kind::integer) {
      throw BadData{"sequence '" + field.name + "' has no length"};
    }
  } else if (field.array_length) {
    run.size += static_cast<std::uint32_t>(*field.array_length * size_of(field));
    return;  // Nothing reads a fixed array.
  } else if (field.type.kind == Type::Kind::string) {
    run.tail = Run::Tail::string;
  } else {
    place.kind = field.type.kind == Type::Kind::real ? Place::Kind::real : Place::Kind::integer;
    place.size = size_of(field);
    run.size += place.size;
  }
  places_.emplace_back(field.name, place);
}

}  // namespace clrtap::ctf
