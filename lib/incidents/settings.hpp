#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "inspect/rules.hpp"

namespace clrtap::incidents {

/// What a rule watches. It is also the `rule` label, and the start of its config key.
enum class Measure : std::uint8_t {
  gc_pause,
  paused_share,
  allocation_rate,
  exception_rate,
  contention_rate,
  heap_size,
  capture,  // `clrtap capture` was run.
};

constexpr auto measure_names =
    std::to_array<std::string_view>({"gc_pause", "paused_share", "allocation_rate",
                                     "exception_rate", "contention_rate", "heap_size", "capture"});
inline constexpr std::array limited_measures{Measure::gc_pause,        Measure::paused_share,
                                             Measure::allocation_rate, Measure::exception_rate,
                                             Measure::contention_rate, Measure::heap_size};

constexpr std::string_view name_of(Measure measure) {
  return measure_names.at(static_cast<std::size_t>(measure));
}

struct Rule {
  inspect::Match match;
  Measure measure = Measure::gc_pause;
  double limit = 0;              // In seconds, as a ratio, in bytes, or per second.
  Nanos duration = 30 * second;  // How long the value must stay over. Not for pauses.
  std::vector<std::string> command;
  Nanos command_timeout = minute;
};

struct Settings {
  std::filesystem::path directory;
  std::vector<Rule> rules;  // If several fire at once, the first one counts.
  Nanos before = minute;
  Nanos after = 3 * second;
  Nanos cooldown = 10 * minute;
  std::size_t max_count = 50;
  std::uint64_t max_size = std::uint64_t{2} << 30U;
};

/// The keys under `incidents`.
config::Keys keys(Settings& settings);

}  // namespace clrtap::incidents
