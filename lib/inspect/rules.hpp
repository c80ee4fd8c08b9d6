#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "metrics/snapshot.hpp"

namespace re2 {
class RE2;
}

namespace clrtap::inspect {

/// A regular expression that runs in linear time, whatever a command line holds.
class Pattern {
 public:
  /// Throws std::invalid_argument with the reason.
  explicit Pattern(const std::string& expression);

  [[nodiscard]] bool found_in(const std::string& text) const;
  [[nodiscard]] bool matches_all_of(const std::string& text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

/// What a rule can match. Unknown parts are empty, and match no pattern.
struct Traits {
  std::string app;
  std::string command_line;
  std::string unit;
  std::string user;
};

/// Holds if every pattern that is set does.
struct Match {
  std::optional<Pattern> app;
  std::optional<Pattern> command_line;  // Anywhere in it; the others must match whole.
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

/// Whether it takes the user's name to tell which rule matches first.
bool depends_on_user(const std::vector<Rule>& rules, const Traits& traits);

/// The first rule that matches, or null.
const Rule* find_rule(const std::vector<Rule>& rules, const Traits& traits);

}  // namespace clrtap::inspect
