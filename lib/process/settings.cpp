#include "process/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/setters.hpp"
#include "process/process_table.hpp"

namespace clrtap::process {
namespace {

using config::Value;

constexpr std::size_t max_labels = 16;

std::string parse_name(const std::string& text) {
  if (text.empty() || clean_name(text) != text) {
    throw std::invalid_argument{"a name of 1 to 200 bytes of UTF-8"};
  }
  return text;
}

bool is_taken(std::string_view label) {
  for (const metrics::Metric* metric : ProcessTable::catalogue()) {
    if (std::ranges::count(metric->labels, label, &metrics::Label::name) > 0) {
      return true;
    }
  }
  return label == "app" || label == "pid" || label == "pid_ns" || label == "host" ||
         label == "le" || label == "name" || label == "slot" || label.starts_with("__");
}

metrics::Labels parse_labels(const Value& mapping) {
  static const Pattern label_name{"[A-Za-z_][A-Za-z0-9_]{0,99}"};
  metrics::Labels labels;
  for (const auto& [name, value] : mapping.entries()) {
    if (!label_name.matches_all_of(name)) {
      value.fail("expected a label name of letters, digits and underscores");
    }
    if (is_taken(name)) {
      value.fail("clrtap, Graphite or Prometheus already uses this label; choose another name");
    }
    if (labels.size() == max_labels) {
      value.fail("a rule may have 16 labels at most");
    }
    labels.emplace_back(name, value.as(parse_name));
  }
  std::ranges::sort(labels);  // Two rules with the same labels give the same series.
  return labels;
}

inspect::Rule parse_rule(const Value& value) {
  inspect::Rule rule;
  rule.match = inspect::read_match(
      value, {{"name", [&](const Value& name) { rule.name = name.as(parse_name); }},
              {"labels", [&](const Value& labels) { rule.labels = parse_labels(labels); }},
              {"ignore", config::flag(rule.ignore)}});
  return rule;
}

}  // namespace

config::Keys keys(Settings& settings) {
  using config::count, config::duration;
  config::Schema schema{
      {"processes.keep_exited", duration(settings.keep_exited, "1s", "24h")},
      {"processes.keep_silent", duration(settings.keep_silent, "1s", "30d")},
      {"processes.limit", count(settings.limit, 1, 1'000'000)},
      {"processes.names_per_metric", count(settings.names_per_metric, 2, 10'000)},
      {"processes.rules", config::list(settings.rules, parse_rule)},
      {"graphite.window", config::whole_seconds(settings.window, "1h")},
  };
  for (std::size_t index = 0; index < clr::family_names.size(); ++index) {
    const std::string key = fmt::format("metrics.{}", clr::family_names.at(index));
    schema[key] = [&settings, index](const Value& value) {
      settings.families.set(static_cast<clr::Family>(index), value.flag());
    };
  }
  return {std::move(schema)};
}

}  // namespace clrtap::process
