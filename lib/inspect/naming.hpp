#pragma once

// Each function returns empty text where it cannot tell.

#include <optional>
#include <string>
#include <string_view>

#include "clr/events.hpp"
#include "inspect/procfs.hpp"
#include "inspect/rules.hpp"

namespace clrtap::inspect {

/// "Shop.Api" for `dotnet /srv/Shop.Api.dll` and for `/srv/Shop.Api`.
std::string app_of_process(const Description& description);

/// The same from one string, in which a space inside an argument cannot be told from one between.
std::string app_of_command_line(std::string_view line);

/// All but the user.
Traits traits_of(const Description& description);

/// "Shop.Api" for "Shop.Api, Version=1.0.0.0, ...". Empty for the framework's own assemblies.
std::string app_of_assembly(std::string_view full_name);

/// The innermost systemd service in the text of /proc/PID/cgroup.
std::string unit_in(const std::string& control_groups);
/// The first 12 digits of a container's id in the same, as Docker shows it.
std::string container_in(const std::string& control_groups);

/// "8.0.15" for ".../Microsoft.NETCore.App/8.0.15/libcoreclr.so".
std::string version_in_path(const std::string& runtime_library);
std::string runtime_version(const clr::RuntimeStart& start);
/// 8 for "8.0.15". Zero if it cannot tell.
unsigned major_version(const std::string& version);
std::string gc_mode(const clr::RuntimeStart& start);

/// The user's name on this host, or the number if the user has none. Nothing if the lookup failed
/// and a later one may succeed. It can hang, so the daemon calls it only off the event loop.
std::optional<std::string> try_user_name(std::uint32_t user);
/// The same, with the number for a failure too.
std::string user_name(std::uint32_t user);

}  // namespace clrtap::inspect
