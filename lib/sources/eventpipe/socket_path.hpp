#pragma once

#include <filesystem>

namespace clrtap::eventpipe {

/// Where the daemon listens for apps. Throws std::runtime_error if no app could be told that path.
std::filesystem::path socket_path(const std::filesystem::path& state_directory);

/// Throws std::runtime_error if any user could take over the socket, because the state folder or a
/// parent is world-writable or could be created by anyone. That matters because the listener can
/// control the apps that connect. A missing folder inside a shared one, such as /tmp, is created.
void secure_socket_folder(const std::filesystem::path& state_directory);

}  // namespace clrtap::eventpipe
