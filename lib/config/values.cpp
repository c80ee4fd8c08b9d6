#include "config/values.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <stdexcept>

namespace clrtap::config {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr auto time_units = std::to_array<Unit>({{"us", 1e3},
                                                 {"ms", 1e6},
                                                 {"s", 1e9},
                                                 {"sec", 1e9},
                                                 {"m", 60e9},
                                                 {"min", 60e9},
                                                 {"h", 3600e9},
                                                 {"d", 86400e9}});
constexpr auto size_units = std::to_array<Unit>({{"B", 1},
                                                 {"kB", 1e3},
                                                 {"KB", 1e3},
                                                 {"MB", 1e6},
                                                 {"GB", 1e9},
                                                 {"k", 0x1p10},
                                                 {"K", 0x1p10},
                                                 {"Ki", 0x1p10},
                                                 {"KiB", 0x1p10},
                                                 {"M", 0x1p20},
                                                 {"Mi", 0x1p20},
                                                 {"MiB", 0x1p20},
                                                 {"G", 0x1p30},
                                                 {"Gi", 0x1p30},
                                                 {"GiB", 0x1p30}});

/// The sum of one or more numbers that each have a unit, or NaN.
double quantity(std::string_view text, std::span<const Unit> units) {
  static const RE2 term{R"( *([0-9]+(?:\.[0-9]+)?) *([A-Za-z]+))"};
  re2::StringPiece rest{text.data(), text.size()};
  double sum = 0;
  do {
    double number = 0;
    std::string name;
    const bool matched = RE2::Consume(&rest, term, &number, &name);
    const auto unit = std::ranges::find(units, name, &Unit::name);
    if (!matched || unit == units.end()) {
      return NAN;
    }
    sum += number * unit->factor;
  } while (!rest.empty());
  return sum;
}

std::uint64_t bounded_quantity(std::string_view text, std::span<const Unit> units,
                               std::string_view kind, std::string_view least,
                               std::string_view most) {
  const double value = quantity(text, units);
  if (std::isnan(value) || value < quantity(least, units) || value > quantity(most, units)) {
    throw std::invalid_argument{fmt::format("{}, from {} to {}", kind, least, most)};
  }
  return static_cast<std::uint64_t>(std::llround(value));
}

}  // namespace

std::uint16_t port_or(const std::string& digits, unsigned otherwise, std::uint64_t least) {
  try {
    return static_cast<std::uint16_t>(
        parse_count(digits.empty() ? std::to_string(otherwise) : digits, least, 65535));
  } catch (const std::invalid_argument&) {
    throw std::invalid_argument{"a port from 1 to 65535"};
  }
}

Nanos parse_duration(std::string_view text, std::string_view least, std::string_view most) {
  return bounded_quantity(text, time_units, "a duration with a unit (ms, s, m, h)", least, most);
}

std::uint64_t parse_size(std::string_view text, std::string_view least, std::string_view most) {
  return bounded_quantity(text, size_units, "a size with a unit (KiB, MiB, GiB)", least, most);
}

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{} || end != text.end() || count < least || count > most) {
    throw std::invalid_argument{fmt::format("a whole number from {} to {}", least, most)};
  }
  return count;
}

Endpoint parse_endpoint(const std::string& text, std::uint16_t default_port) {
  static const RE2 form{fmt::format("{}(?::([0-9]+))?", host_pattern)};
  std::string address;
  std::string name;
  std::string port;
  const bool matched = RE2::FullMatch(text, form, &address, &name, &port);
  // A bare number is a port whose host was forgotten, though a resolver would take it.
  if (!matched || text.find_first_not_of("0123456789") == std::string::npos) {
    throw std::invalid_argument{
        fmt::format("HOST:PORT with no scheme, such as carbon.example:{}", default_port)};
  }
  return {address + name, port_or(port, default_port)};
}

Endpoint parse_listen_address(const std::string& text) {
  static const RE2 form{fmt::format("{}?:([0-9]+)", host_pattern)};
  std::string address;
  std::string name;
  std::string port;
  if (!RE2::FullMatch(text, form, &address, &name, &port)) {
    throw std::invalid_argument{"HOST:PORT with no scheme, such as 127.0.0.1:10464"};
  }
  return {address + name, port_or(port, 0, 0)};
}

}  // namespace clrtap::config
