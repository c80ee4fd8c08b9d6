#pragma once

// Derives a process's app name and other labels. A function returns empty text if the answer is
// unknown.

#include <optional>
#include <string>
#include <string_view>

#include "clr/events.hpp"
#include "inspect/procfs.hpp"
#include "inspect/rules.hpp"

namespace clrtap::inspect {

/// "Shop.Api" for `dotnet /srv/Shop.Api.dll` and for `/srv/Shop.Api`.
std::string app_of_process(const Description& description);

/// Like app_of_process(), for a command line in one string, where a space inside an argument looks
/// the same as a space between arguments.
std::string app_of_command_line(std::string_view line);

/// The process's traits, without the user's name, whose lookup can hang.
Traits traits_of(const Description& description);

/// "Shop.Api" for "Shop.Api, Version=1.0.0.0, ...". Empty for the framework's own assemblies.
std::string app_of_assembly(std::string_view full_name);

/// The innermost systemd service in the text of /proc/PID/cgroup.
std::string unit_in(const std::string& control_groups);
/// The container's id in the text of /proc/PID/cgroup, cut to 12 digits as Docker shows it.
std::string container_in(const std::string& control_groups);

/// "8.0.15" for ".../Microsoft.NETCore.App/8.0.15/libcoreclr.so".
std::string version_in_path(const std::string& runtime_library);
std::string runtime_version(const clr::RuntimeStart& start);
/// 8 for "8.0.15". Zero if the version is unknown.
unsigned major_version(const std::string& version);
std::string gc_mode(const clr::RuntimeStart& start);

/// The user's name on this host, or the uid as text if the user has no name. Nullopt after a
/// temporary failure. The lookup can hang, so the daemon calls this only off the event loop.
std::optional<std::string> try_user_name(std::uint32_t user);
/// Like try_user_name(), but returns the uid as text after a failure too.
std::string user_name(std::uint32_t user);

}  // namespace clrtap::inspect
