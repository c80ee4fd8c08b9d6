#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>

/// A thin wrapper around spdlog, whose headers are slow to compile.
namespace clrtap::log {

enum class Level : std::uint8_t { debug, info, warning, error };

/// Sends lines to standard error, with priority prefixes if that is the systemd journal. Control
/// characters are replaced, and repeated lines are suppressed (see RepeatFilter).
void start();
/// Logs how many lines of each level have been dropped since the last call, if any.
void report_dropped();
void set_level(Level level);
void write(Level level, std::string_view line);

template <class... T>
void debug(fmt::format_string<T...> format, T&&... values) {
  write(Level::debug, fmt::format(format, std::forward<T>(values)...));
}

template <class... T>
void info(fmt::format_string<T...> format, T&&... values) {
  write(Level::info, fmt::format(format, std::forward<T>(values)...));
}

template <class... T>
void warning(fmt::format_string<T...> format, T&&... values) {
  write(Level::warning, fmt::format(format, std::forward<T>(values)...));
}

template <class... T>
void error(fmt::format_string<T...> format, T&&... values) {
  write(Level::error, fmt::format(format, std::forward<T>(values)...));
}

}  // namespace clrtap::log
