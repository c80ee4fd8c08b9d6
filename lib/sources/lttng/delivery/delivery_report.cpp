#include "sources/lttng/delivery/delivery_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "base/text.hpp"

namespace clrtap::lttng {
namespace {

constexpr auto state_names = std::to_array<std::string_view>({"heard", "silent", "delays-renewal"});

}  // namespace

std::optional<AppState> DeliveryReport::state_of(std::uint32_t pid) const {
  const auto found = apps.find(pid);
  return found == apps.end() ? std::nullopt : std::optional{found->second};
}

std::string DeliveryReport::text() const {
  std::string lines = is_reading ? "session reading\n" : "";
  if (!buffer_problem.empty()) {
    lines += fmt::format("buffers {}\n", buffer_problem);
  }
  for (const std::string& problem : size_problems) {
    lines += fmt::format("size {}\n", printable(problem));
  }
  for (const auto& [pid, state] : apps) {
    lines += fmt::format("{} {}\n", state_names.at(static_cast<std::size_t>(state)), pid);
  }
  return lines;
}

DeliveryReport DeliveryReport::parse(const std::string& text) {
  DeliveryReport report;
  std::istringstream lines{text};
  for (std::string word, rest; lines >> word && std::getline(lines >> std::ws, rest);) {
    if (const auto* state = std::ranges::find(state_names, word); state != state_names.end()) {
      const auto pid = static_cast<std::uint32_t>(std::strtoul(rest.c_str(), nullptr, 10));
      report.apps[pid] = static_cast<AppState>(state - state_names.begin());
    } else if (word == "session") {
      report.is_reading = true;
    } else if (word == "buffers") {
      report.buffer_problem = rest;
    } else if (word == "size") {
      report.size_problems.push_back(rest);
    }
  }
  return report;
}

}  // namespace clrtap::lttng
