#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "sources/ctf/types.hpp"

namespace clrtap::ctf {

/// Valid CTF, but of a kind that the runtime's tracepoints never use.
class UnsupportedType : public BadData {
 public:
  using BadData::BadData;
};

/// Where a field lies in a record: at a fixed offset within one run (see Layout).
struct Place {
  enum class Kind : std::uint8_t { absent, integer, real, bytes };
  Kind kind = Kind::absent;
  std::uint8_t run = 0;
  std::uint8_t size = 0;  // Of a number.
  std::uint32_t offset = 0;
};

/// A record whose bounds have been checked. A field that is absent, or of another kind than the one
/// asked for, reads as zero or empty.
class Record {
 public:
  static constexpr std::size_t max_runs = 64;

  /// Zero-extended.
  [[nodiscard]] std::uint64_t integer(Place place) const {
    if (place.kind != Place::Kind::integer) {
      return 0;
    }
    const char* bytes = starts_[place.run] + place.offset;
    if (place.size == 4) {
      return load<std::uint32_t>(bytes);
    }
    if (place.size == 8) {
      return load<std::uint64_t>(bytes);
    }
    return place.size == 2 ? load<std::uint16_t>(bytes) : load<std::uint8_t>(bytes);
  }

  [[nodiscard]] double real(Place place) const {
    if (place.kind != Place::Kind::real) {
      return 0;
    }
    const char* bytes = starts_[place.run] + place.offset;
    return place.size == 8 ? load<double>(bytes) : static_cast<double>(load<float>(bytes));
  }

  /// A string without its terminator, or the elements of a sequence.
  [[nodiscard]] std::string_view bytes(Place place) const {
    if (place.kind != Place::Kind::bytes) {
      return {};
    }
    return {starts_[place.run] + place.offset, ends_[place.run]};
  }

 private:
  friend class Layout;
  std::array<const char*, max_runs> starts_{};
  std::array<const char*, max_runs> ends_{};
};

/// The layout of a record, compiled into runs. A run is any number of fixed-size fields, which
/// share one bounds check, followed by at most one string or sequence.
class Layout {
 public:
  Layout() = default;
  /// Lays the structs end to end. Throws UnsupportedType or another BadData.
  explicit Layout(const std::vector<Struct>& structs);

  /// The last field of that name.
  [[nodiscard]] Place find(std::string_view name) const;
  [[nodiscard]] const std::vector<std::pair<std::string, Place>>& places() const { return places_; }

  /// Checks the record at `offset` in `packet`, points `record` at it, and returns where it ends.
  std::size_t read(std::string_view packet, std::size_t offset, Record& record) const {
    std::size_t index = 0;
    for (const Run& run : runs_) {
      const std::size_t start = (offset + run.alignment_mask) & ~std::size_t{run.alignment_mask};
      offset = start + run.size;
      if (offset > packet.size()) {
        overrun();
      }
      record.starts_[index] = packet.data() + start;
      if (run.tail == Run::Tail::string) {
        const void* end = std::memchr(packet.data() + offset, 0, packet.size() - offset);
        if (end == nullptr) {
          overrun();
        }
        record.ends_[index] = static_cast<const char*>(end);
        offset = static_cast<std::size_t>(record.ends_[index] - packet.data()) + 1;
      } else if (run.tail == Run::Tail::sequence) {
        const std::uint64_t length = record.integer(run.length);
        if (length > packet.size() || length * run.element_size > packet.size() - offset) {
          overrun();
        }
        offset += length * run.element_size;
        record.ends_[index] = packet.data() + offset;
      }
      ++index;
    }
    return offset;
  }

 private:
  struct Run {
    enum class Tail : std::uint8_t { none, string, sequence };
    std::uint32_t size = 0;
    std::uint8_t alignment_mask = 0;
    Tail tail = Tail::none;
    std::uint8_t element_size = 0;
    Place length;
  };

  [[noreturn]] static void overrun();
  Run& open_run(std::uint64_t alignment_bits);
  void add(const Field& field);

  std::vector<Run> runs_;
  std::vector<std::pair<std::string, Place>> places_;
};

}  // namespace clrtap::ctf
