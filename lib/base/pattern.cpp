#include "base/pattern.hpp"

#include <re2/re2.h>

#include <stdexcept>

namespace clrtap {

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

}  // namespace clrtap
