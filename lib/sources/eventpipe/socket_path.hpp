#pragma once

#include <filesystem>

namespace clrtap::eventpipe {

/// Where the daemon listens for apps. Throws std::runtime_error if no app could be told that path.
std::filesystem::path socket_path(const std::filesystem::path& state_directory);

/// Whoever listens on the socket has power over the apps that are pointed at it. This throws
/// std::runtime_error if just any user could, because the state folder, or one above it, is open to
/// all or could be made by anyone. A missing one in a shared folder such as /tmp is created.
void secure_socket_folder(const std::filesystem::path& state_directory);

}  // namespace clrtap::eventpipe
