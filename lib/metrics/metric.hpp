#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/time.hpp"

namespace clrtap::metrics {

struct Label {
  std::string_view name;
  /// The values that the label can have, or empty if it takes any text. A series refers to a value
  /// by its position, and a position past the end means the last.
  std::span<const std::string_view> values;
};

enum class Kind : std::uint8_t {
  counter,
  gauge,
  histogram,
  info,  // Constant 1, with facts as labels.
};

/// The unit of a stored number. Exporters get it converted to seconds or a ratio.
enum class Unit : std::uint8_t { plain, nanoseconds, instant, percent };

/// How a gauge combines across the running processes of an app.
enum class Combine : std::uint8_t { sum, max };

/// The one declaration of a metric: both exporters and docs/metrics.md follow from it.
struct Metric {
  std::string_view name;      // In Prometheus. Empty for a metric that only Graphite gets.
  std::string_view graphite;  // Label values and a suffix follow it. Empty for Prometheus only.
  Kind kind = Kind::counter;
  std::string_view help;  // No backslash or line break: the serializer does not escape it.
  std::span<const Label> labels;
  Unit unit = Unit::plain;
  std::span<const Nanos> bounds;  // Of a histogram's buckets.
  Combine combine = Combine::sum;

  /// Whether a label takes names from the app, each of which would be a file in Graphite.
  [[nodiscard]] constexpr bool is_by_name() const {
    return kind == Kind::counter && !labels.empty() && labels.front().values.empty();
  }
};

/// The label value under which names beyond a limit are counted.
constexpr std::string_view other_names = "other";

/// Coarse buckets, for spans where the order of magnitude is what matters.
constexpr auto decade_bounds = std::to_array<Nanos>(
    {100 * microsecond, millisecond, 10 * millisecond, 100 * millisecond, second, 10 * second});

}  // namespace clrtap::metrics
