#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "sources/lttng/relay/settings.hpp"

namespace clrtap::lttng {

/// Where LTTng's consumer daemon makes the buffers.
constexpr const char* shared_memory_folder = "/dev/shm";

/// One file system's bytes, as far as a session is concerned.
struct Space {
  std::uint64_t free = 0;
  std::uint64_t held = 0;  // By the session, which gives them back when it is replaced.

  [[nodiscard]] std::uint64_t total() const { return free + held; }
};

/// What a host has for a session. A space that is not known sets no limit.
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

/// The CPUs, the free space, and what the rings hold of the sessions whose names start with
/// `session`. For a sender it knows no ring, which is on the collector.
Room measure_room(const Settings& settings, std::uint64_t users, const std::string& session);

/// Nothing if the folder does not exist, or its file system has no size.
std::optional<std::uint64_t> free_space(const std::filesystem::path& folder);

}  // namespace clrtap::lttng
