#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clrtap::lttng {

/// The start of the name of every session of the clrtap that has this state folder.
std::string session_prefix(const std::filesystem::path& state_directory);

/// The relay never deletes anything. This removes the folders, HOST/SESSION-DATE-TIME, of the
/// sessions whose names start with `prefix`, except those named in `keep`. It follows no link.
void remove_session_folders(const std::filesystem::path& relay_directory, const std::string& prefix,
                            const std::vector<std::string>& keep);

}  // namespace clrtap::lttng
