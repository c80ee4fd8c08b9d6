#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/time.hpp"

namespace clrtap::lttng {

constexpr std::string_view any_session_prefix = "clrtap-";

/// The start of the name of every session of the clrtap that has this state folder.
std::string session_prefix(const std::filesystem::path& state_directory);

/// The same for those that it reads itself. Every host has the same state folder, so a central
/// collector tells its own sessions from those sent to it by this.
std::string local_session_prefix(const std::filesystem::path& state_directory);

/// The relay never deletes anything. This removes the folders, HOST/SESSION-DATE-TIME, of the
/// sessions whose names start with `prefix`, except those named in `keep`. It follows no link.
/// A folder that has changed within `min_age` stays too.
void remove_session_folders(const std::filesystem::path& relay_directory, const std::string& prefix,
                            const std::vector<std::string>& keep, Nanos min_age = 0);

}  // namespace clrtap::lttng
