#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace clrtap::lttng {

constexpr std::string_view any_session_prefix = "clrtap-";

/// The start of the name of every session of the clrtap that has this state folder.
std::string session_prefix(const std::filesystem::path& state_directory);

/// The longer prefix of the sessions that this clrtap reads itself. Every host has the same state
/// folder, so a central collector needs this to tell its own sessions from those of its senders.
std::string local_session_prefix(const std::filesystem::path& state_directory);

// The relay writes HOST/SESSION-DATE-TIME/ust/uid/UID/64-bit/CHANNEL_CPU_PLACE, where the last is
// a file's place in the ring. The functions below follow no link, and skip what they cannot read.

/// The folders of the sessions whose names start with `prefix`.
std::vector<std::filesystem::path> session_folders(const std::filesystem::path& relay_directory,
                                                   std::string_view prefix);
std::vector<std::filesystem::path> trace_folders(const std::filesystem::path& session);
std::vector<std::filesystem::path> stream_files(const std::filesystem::path& trace);
/// The size of all the stream files in a session's folder.
std::uint64_t bytes_in_rings(const std::filesystem::path& session);
/// The stream that a file belongs to: the CHANNEL_CPU part of its name.
std::string stream_of(const std::filesystem::path& file);

/// The relay never deletes a session. This removes the folders of those whose names start with
/// `prefix`, except those named in `keep`. A folder that has changed within `min_age` stays too.
void remove_session_folders(const std::filesystem::path& relay_directory, const std::string& prefix,
                            const std::vector<std::string>& keep, Nanos min_age = 0);

}  // namespace clrtap::lttng
