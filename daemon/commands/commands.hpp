#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "clr/environment.hpp"

/// The subcommands. Each returns the exit status, and may throw. An empty config file means the
/// defaults.
namespace clrtap::commands {

/// The exit status for an invalid config, which tells systemd not to retry (EX_CONFIG in
/// sysexits.h).
constexpr int bad_config_status = 78;

int run(const std::filesystem::path& config_file);
int exec(const std::filesystem::path& config_file, bool diagnostics,
         std::vector<std::string> command);
int env(const std::filesystem::path& config_file, bool diagnostics, clr::EnvironmentFormat format);
/// `format` is report, prometheus, graphite or json.
int replay(const std::filesystem::path& config_file, const std::filesystem::path& trace,
           const std::string& format);
/// A `pid` of zero means the host and every .NET process on it. `address` is as in TopOptions.
int doctor(const std::filesystem::path& config_file, const std::string& address, std::uint32_t pid);

struct TopOptions {
  std::string address;  // Of the daemon, as HOST:PORT or a URL. Empty for the config's.
  std::string sort;     // A column's name. Empty for the default.
  bool once = false;
};
int top(const std::filesystem::path& config_file, const TopOptions& options);

/// `target` is a pid or an app. Empty means the whole host.
int capture(const std::filesystem::path& config_file, const std::string& target);

int check_config(const std::filesystem::path& config_file);
int cleanup(const std::filesystem::path& config_file);
int list_metrics();

}  // namespace clrtap::commands
