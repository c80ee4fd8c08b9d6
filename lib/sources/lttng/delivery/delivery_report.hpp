#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clrtap::lttng {

enum class AppState : std::uint8_t {
  heard,           // Its heartbeats arrive.
  silent,          // Its events cannot arrive.
  delays_renewal,  // It is paused, and a new session waits for it.
};

/// Whether each app's events reach clrtap, as the running daemon reports it to doctor.
struct DeliveryReport {
  static constexpr std::string_view path = "/-/delivery";

  bool is_reading = false;
  std::map<std::uint32_t, AppState> apps;  // By pid.
  std::string buffer_problem;
  std::vector<std::string> size_problems;

  [[nodiscard]] std::optional<AppState> state_of(std::uint32_t pid) const;

  /// A fact on each line, such as "silent 812". parse() passes over lines that it does not know.
  [[nodiscard]] std::string text() const;
  static DeliveryReport parse(const std::string& text);
};

}  // namespace clrtap::lttng
