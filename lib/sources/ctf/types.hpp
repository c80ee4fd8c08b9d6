#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clrtap::ctf {

/// A field type of the kinds that LTTng-UST puts in packets, contexts and tracepoints.
struct Type {
  enum class Kind : std::uint8_t { integer, real, string, compound };
  Kind kind = Kind::compound;
  std::uint64_t bits = 0;
  std::uint64_t alignment_bits = 8;
};

struct Field {
  std::string name;  // Without the underscore that TSDL puts in front.
  Type type;
  std::optional<std::uint64_t> array_length;
  std::string sequence_length;  // The name of an earlier field, for a sequence.
};

struct Struct {
  std::string name;
  std::vector<Field> fields;
  std::uint64_t alignment_bits = 8;
};

}  // namespace clrtap::ctf
