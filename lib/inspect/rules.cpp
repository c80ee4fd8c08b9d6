#include "inspect/rules.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <stdexcept>

namespace clrtap::inspect {

Pattern::Pattern(const std::string& expression)
    : compiled_{std::make_shared<const RE2>(expression, RE2::Quiet)} {
  if (!compiled_->ok()) {
    throw std::invalid_argument{compiled_->error()};
  }
}

bool Pattern::found_in(const std::string& text) const {
  return !text.empty() && RE2::PartialMatch(text, *compiled_);
}

bool Pattern::matches_all_of(const std::string& text) const {
  return !text.empty() && RE2::FullMatch(text, *compiled_);
}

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

}  // namespace clrtap::inspect
