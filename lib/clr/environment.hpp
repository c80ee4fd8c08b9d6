#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace clrtap::clr {

struct Variable {
  std::string name;
  std::string value;
  bool extends_list = false;  // Whether to append `value` to the caller's existing list.
  char separator = ':';

  /// The value to set, given the `inherited` one, which may be null.
  [[nodiscard]] std::string value_over(const char* inherited) const;
};

struct EnvironmentOptions {
  std::optional<std::filesystem::path> bridge_directory;
  std::optional<std::filesystem::path> lttng_home;
  std::vector<std::filesystem::path> diagnostics_sockets;
};

/// The environment in which .NET Core 3.1 and later are traceable at the least cost.
std::vector<Variable> app_environment(const EnvironmentOptions& options);

enum class EnvironmentFormat : std::uint8_t { shell, systemd, docker };

/// Formats the variables for `eval`, `EnvironmentFile=` or `docker run --env-file`.
std::string format_environment(const std::vector<Variable>& variables, EnvironmentFormat format);

}  // namespace clrtap::clr
