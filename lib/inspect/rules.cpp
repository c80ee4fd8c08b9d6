#include "inspect/rules.hpp"

#include <algorithm>

#include "config/setters.hpp"

namespace clrtap::inspect {

bool Match::holds_for(const Traits& traits) const {
  return holds_apart_from_user(traits) && (!user || user->matches_all_of(traits.user));
}

bool Match::holds_apart_from_user(const Traits& traits) const {
  return (!app || app->matches_all_of(traits.app)) &&
         (!command_line || command_line->found_in(traits.command_line)) &&
         (!unit || unit->matches_all_of(traits.unit));
}

bool depends_on_user(const std::vector<Rule>& rules, const Traits& traits) {
  const auto first = std::ranges::find_if(
      rules, [&](const Rule& rule) { return rule.match.holds_apart_from_user(traits); });
  return first != rules.end() && first->match.user.has_value();
}

const Rule* find_rule(const std::vector<Rule>& rules, const Traits& traits) {
  const auto found =
      std::ranges::find_if(rules, [&](const Rule& rule) { return rule.match.holds_for(traits); });
  return found == rules.end() ? nullptr : &*found;
}

config::Schema match_keys(Match& match) {
  return {{"match.app", config::pattern(match.app)},
          {"match.command_line", config::pattern(match.command_line)},
          {"match.unit", config::pattern(match.unit)},
          {"match.user", config::pattern(match.user)}};
}

Match read_match(const config::Value& rule, config::Schema other_keys) {
  Match match;
  other_keys.merge(match_keys(match));
  config::apply(other_keys, rule);
  if (!match.app && !match.command_line && !match.unit && !match.user) {
    rule.fail("expected a 'match' with app, command_line, unit or user");
  }
  return match;
}

}  // namespace clrtap::inspect
