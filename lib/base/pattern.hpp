#pragma once

#include <memory>
#include <string>

namespace re2 {
class RE2;
}

namespace clrtap {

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

}  // namespace clrtap
