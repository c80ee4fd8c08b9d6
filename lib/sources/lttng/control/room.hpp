#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "sources/lttng/relay/settings.hpp"

namespace clrtap::lttng {

/// Where LTTng's consumer daemon makes the buffers.
constexpr const char* shared_memory_folder = "/dev/shm";

/// The bytes of one file system that a session could use.
struct Space {
  std::uint64_t free = 0;
  std::uint64_t held = 0;  // Used by the running session, and freed when that is replaced.

  [[nodiscard]] std::uint64_t total() const { return free + held; }
};

/// A host's CPUs, users and space, from which a session is sized. An unknown space sets no limit.
struct Room {
  /// LTTng makes a buffer for each CPU that the machine could have, but only those that run write.
  std::uint64_t possible_cpus = 1;
  std::uint64_t running_cpus = 1;
  std::uint64_t page_size = 4096;
  /// Unix users that run an app now. A new session makes buffers and a ring for each.
  std::uint64_t users = 0;
  std::optional<Space> buffers;
  std::optional<Space> ring;
};

/// Measures the CPUs, the free space, and the bytes in the rings of the sessions whose names start
/// with `session`. A sender's ring is on the central collector, so its space is left unknown.
Room measure_room(const Settings& settings, std::uint64_t users, const std::string& session);

/// In bytes. Nothing if the folder does not exist, or its file system has no size.
std::optional<std::uint64_t> free_space(const std::filesystem::path& folder);

}  // namespace clrtap::lttng
