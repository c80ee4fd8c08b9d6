#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clrtap::clr {

/// The groups of metrics that can be turned off.
enum class Family : std::uint8_t {
  gc,
  allocation,
  allocation_by_type,
  exceptions,
  exceptions_by_method,
  contention,
  jit,
  assemblies,
  threads,
  thread_pool,
  process,
};

/// The families' names in the config, in the order of the enum.
constexpr auto family_names = std::to_array<std::string_view>(
    {"gc", "allocation", "allocation_by_type", "exceptions", "exceptions_by_method", "contention",
     "jit", "assemblies", "threads", "thread_pool", "process"});

class Families {
 public:
  constexpr Families() = default;
  constexpr Families(std::initializer_list<Family> families) {
    for (const Family family : families) {
      set(family, true);
    }
  }
  static constexpr Families all() { return ~Families{}; }

  [[nodiscard]] constexpr bool has(Family family) const { return (bits_ & bit(family)) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr bool need_allocation_ticks() const {
    return has(Family::allocation) || has(Family::allocation_by_type);
  }
  constexpr void set(Family family, bool on) {
    bits_ = on ? bits_ | bit(family) : bits_ & ~bit(family);
  }

  constexpr Families operator~() const { return from_bits(~bits_); }
  constexpr Families operator&(Families other) const { return from_bits(bits_ & other.bits_); }
  constexpr Families operator|(Families other) const { return from_bits(bits_ | other.bits_); }
  bool operator==(const Families&) const = default;

 private:
  static constexpr std::uint32_t bit(Family family) { return 1U << static_cast<unsigned>(family); }
  static constexpr Families from_bits(std::uint32_t bits) {
    Families families;
    families.bits_ = bits;
    return families;
  }

  std::uint32_t bits_ = 0;
};

}  // namespace clrtap::clr
