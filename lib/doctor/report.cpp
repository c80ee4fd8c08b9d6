#include "doctor/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace clrtap::doctor {

void Report::begin(std::string_view subject) { text_ += printable(subject) + "\n"; }

void Report::ok(std::string_view fact) { add("ok", fact); }

void Report::note(std::string_view fact) { add("note", fact); }

void Report::unchecked(std::string_view what_and_why) {
  ++unchecked_;
  add("unchecked", what_and_why);
}

void Report::finding(std::string_view id, std::string_view problem, std::string_view fix) {
  ++findings_;
  add("PROBLEM", fmt::format("{} [{}]", problem, id));
  add("fix", fix);
}

void Report::add(std::string_view heading, std::string_view text) {
  text_ += fmt::format("  {:<10} {}\n", heading, printable(text));
}

std::string Report::text() const {
  return fmt::format("{}\n{} finding{}{}\n", text_,
                     findings_ == 0 ? "no" : std::to_string(findings_), findings_ == 1 ? "" : "s",
                     unchecked_ == 0 ? "" : fmt::format(", {} unchecked", unchecked_));
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view{"-_./:@=+"}.find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) {
    return std::string{text};
  }
  std::string quoted = "'";
  for (const char letter : text) {
    quoted += letter == '\'' ? std::string{R"('\'')"} : std::string(1, letter);
  }
  return quoted + "'";
}

}  // namespace clrtap::doctor
