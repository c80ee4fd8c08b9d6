#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/pattern.hpp"
#include "config/schema.hpp"
#include "metrics/snapshot.hpp"

namespace clrtap::inspect {

/// What a rule can match. Unknown parts are empty, and match no pattern.
struct Traits {
  std::string app;
  std::string command_line;
  std::string unit;
  std::string user;
};

/// A rule's condition, which holds if every pattern that is set matches.
struct Match {
  std::optional<Pattern> app;
  std::optional<Pattern> command_line;  // May match a substring; the others must match in full.
  std::optional<Pattern> unit;
  std::optional<Pattern> user;

  [[nodiscard]] bool holds_for(const Traits& traits) const;
  [[nodiscard]] bool holds_apart_from_user(const Traits& traits) const;
};

struct Rule {
  Match match;
  std::string name;
  metrics::Labels labels;
  bool ignore = false;
};

/// Whether the user's name is needed to decide which rule matches first.
bool depends_on_user(const std::vector<Rule>& rules, const Traits& traits);

/// The first rule that matches, or null.
const Rule* find_rule(const std::vector<Rule>& rules, const Traits& traits);

/// The config keys under `match`, which write into `match`.
config::Schema match_keys(Match& match);

/// Reads a rule that must have a `match`, and may also have `other_keys`. Throws config::Error.
Match read_match(const config::Value& rule, config::Schema other_keys = {});

}  // namespace clrtap::inspect
