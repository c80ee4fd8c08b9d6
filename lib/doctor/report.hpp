#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clrtap::doctor {

/// What the checks found, in the order in which they ran.
class Report {
 public:
  /// Starts a new heading, such as the host or one process.
  void begin(std::string_view subject);
  void ok(std::string_view fact);
  /// For something that a reader should know, and that needs no fix.
  void note(std::string_view fact);
  /// For a check that could not be made, which is neither a pass nor a finding.
  void unchecked(std::string_view what_and_why);
  /// `id` is a row in docs/doctor.md.
  void finding(std::string_view id, std::string_view problem, std::string_view fix);

  [[nodiscard]] std::size_t findings() const { return findings_; }
  /// Safe for a terminal, whatever the processes and sessions are called.
  [[nodiscard]] std::string text() const;

 private:
  void add(std::string_view heading, std::string_view text);

  std::string text_;
  std::size_t findings_ = 0;
  std::size_t unchecked_ = 0;
};

/// One word of a command that a person may paste into a shell.
std::string shell_word(std::string_view text);

}  // namespace clrtap::doctor
