#include "config/rules.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/setters.hpp"
#include "process/process_table.hpp"

namespace clrtap::config {
namespace {

constexpr std::size_t max_labels = 16;

std::string parse_name(const std::string& text) {
  if (text.empty() || clean_name(text) != text) {
    throw std::invalid_argument{"a name of 1 to 200 bytes of UTF-8"};
  }
  return text;
}

bool is_taken(std::string_view label) {
  for (const metrics::Metric* metric : process::ProcessTable::catalogue()) {
    if (std::ranges::count(metric->labels, label, &metrics::Label::name) > 0) {
      return true;
    }
  }
  return label == "app" || label == "pid" || label == "pid_ns" || label == "host" ||
         label == "le" || label == "name" || label == "slot" || label.starts_with("__");
}

metrics::Labels parse_labels(const Value& mapping) {
  static const inspect::Pattern label_name{"[A-Za-z_][A-Za-z0-9_]{0,99}"};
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

}  // namespace

Schema match_schema(inspect::Match& match) {
  return {{"match.app", pattern(match.app)},
          {"match.command_line", pattern(match.command_line)},
          {"match.unit", pattern(match.unit)},
          {"match.user", pattern(match.user)}};
}

inspect::Rule parse_rule(const Value& value) {
  inspect::Rule rule;
  Schema schema = match_schema(rule.match);
  schema["name"] = [&](const Value& name) { rule.name = name.as(parse_name); };
  schema["labels"] = [&](const Value& labels) { rule.labels = parse_labels(labels); };
  schema["ignore"] = [&](const Value& ignore) { rule.ignore = ignore.flag(); };
  config::apply(schema, value);
  const inspect::Match& match = rule.match;
  if (!match.app && !match.command_line && !match.unit && !match.user) {
    value.fail("expected a 'match' with app, command_line, unit or user");
  }
  return rule;
}

}  // namespace clrtap::config
