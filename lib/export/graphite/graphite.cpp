#include "export/graphite/graphite.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace clrtap::exporters {
namespace {

using metrics::Kind;
using metrics::Sample;

constexpr auto counter_suffixes = std::to_array<std::string_view>({"total", "per_second"});
constexpr auto histogram_suffixes = std::to_array<std::string_view>({"p50", "p99", "max"});
constexpr auto gauge_suffixes = std::to_array<std::string_view>({"value"});

/// A sample's values, in the order of graphite_suffixes().
std::array<std::optional<double>, 3> values_of(const Sample& sample) {
  if (sample.metric->kind != Kind::histogram) {
    return {sample.value, sample.per_second};
  }
  if (const auto& quantiles = sample.quantiles) {
    return {quantiles->p50, quantiles->p99, quantiles->max};
  }
  return {};
}

/// `List<A>` and `List(A)` would share a file, so a hash of the name keeps them apart.
std::string node_for_name(const std::string& name) {
  return name == metrics::other_names
             ? name
             : fmt::format("{}-{:06x}", path_safe(name), stable_hash(name) & 0xffffffU);
}

/// A tag's value may also have dots.
std::string tag_value(std::string_view text) {
  std::string value = path_safe(text);
  for (std::size_t index = 0; index < std::min(text.size(), value.size()); ++index) {
    value[index] = text[index] == '.' ? '.' : value[index];
  }
  return value;
}

/// The start of the path, and the tags, that all of a subject's series share.
struct Affixes {
  std::string root;
  std::string tags;
};

Affixes affixes_of(const metrics::Subject& subject, const std::string& slot,
                   const GraphiteFormat& format) {
  const std::string& host = subject.host.empty() ? format.host : subject.host;
  if (!format.tags) {
    return {
        fmt::format("{}.{}.{}.{}.", format.prefix, path_safe(host), path_safe(subject.app), slot)};
  }
  Affixes affixes{format.prefix + ".", fmt::format(";host={};app={};slot={}", tag_value(host),
                                                   tag_value(subject.app), slot)};
  for (const auto& [name, value] : subject.app_labels) {
    if (name != "app" && name != "host") {
      affixes.tags += fmt::format(";{}={}", name, tag_value(value));
    }
  }
  return affixes;
}

void append_lines(std::string& text, const Affixes& affixes, const std::vector<Sample>& samples,
                  const GraphiteFormat& format, std::string_view line_end) {
  std::string path;
  std::string tags;
  for (const Sample& sample : samples) {
    const metrics::Metric& metric = *sample.metric;
    if (metric.graphite.empty() || (metric.is_by_name() && !format.by_name)) {
      continue;
    }
    path.assign(affixes.root).append(metric.graphite).append(1, '.');
    tags = affixes.tags;
    for (std::size_t index = 0; index < sample.labels.size(); ++index) {
      const std::string& label = sample.labels[index];
      const std::string node = metric.is_by_name() ? node_for_name(label) : path_safe(label);
      if (format.tags) {
        // One of clrtap's own series may be about another host or app than its own tags name.
        const std::string_view name = metric.labels[index].name;
        tags += fmt::format(";{}{}={}", name == "host" || name == "app" ? "of_" : "", name, node);
      } else {
        path.append(node).append(1, '.');
      }
    }
    const auto suffixes = graphite_suffixes(metric.kind);
    const auto values = values_of(sample);
    for (std::size_t index = 0; index < suffixes.size(); ++index) {
      if (const auto value = values.at(index); value && std::isfinite(*value)) {
        std::array<char, 32> number{};
        char* end = fmt::format_to(number.data(), FMT_COMPILE(" {}"), *value);
        text.append(path).append(suffixes[index]).append(tags);
        text.append(number.data(), end).append(line_end);
      }
    }
  }
}

}  // namespace

std::span<const std::string_view> graphite_suffixes(Kind kind) {
  if (kind == Kind::counter) {
    return counter_suffixes;
  }
  if (kind == Kind::histogram) {
    return histogram_suffixes;
  }
  return gauge_suffixes;
}

std::string graphite_text(const metrics::Snapshot& snapshot, const GraphiteFormat& format,
                          GraphiteSlots& slots, std::uint64_t unix_seconds) {
  const std::string line_end = fmt::format(" {}\n", unix_seconds);
  std::string text;
  for (const auto& [subject, slot] : slots.assign(snapshot.subjects)) {
    append_lines(text, affixes_of(*subject, std::to_string(slot), format), subject->samples, format,
                 line_end);
  }
  append_lines(text, affixes_of({.app = "clrtap"}, "self", format), snapshot.own, format, line_end);
  return text;
}

}  // namespace clrtap::exporters
