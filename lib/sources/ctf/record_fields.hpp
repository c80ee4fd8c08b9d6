#pragma once

#include "sources/ctf/layout.hpp"

namespace clrtap::ctf {

/// A record's fields, by their positions in a list of places that was looked up beforehand.
struct RecordFields {
  const Record& record;
  const std::vector<Place>& places;

  [[nodiscard]] bool present(std::size_t index) const {
    return index < places.size() && places[index].kind != Place::Kind::absent;
  }
  [[nodiscard]] std::uint64_t integer(std::size_t index) const {
    return record.integer(places[index]);
  }
  [[nodiscard]] double real(std::size_t index) const { return record.real(places[index]); }
  [[nodiscard]] std::string_view text(std::size_t index) const {
    return record.bytes(places[index]);
  }
};

}  // namespace clrtap::ctf
