#include "sources/lttng/control/room.hpp"

#include <unistd.h>

#include "sources/lttng/control/sizes.hpp"
#include "sources/lttng/relay/relay_folders.hpp"

namespace clrtap::lttng {

std::optional<std::uint64_t> free_space(const std::filesystem::path& folder) {
  std::error_code absent;
  const std::filesystem::space_info space = std::filesystem::space(folder, absent);
  return absent || space.capacity == 0 ? std::nullopt : std::optional{space.available};
}

Room measure_room(const Settings& settings, std::uint64_t users, const std::string& session) {
  Room room{.possible_cpus = static_cast<std::uint64_t>(::sysconf(_SC_NPROCESSORS_CONF)),
            .running_cpus = static_cast<std::uint64_t>(::sysconf(_SC_NPROCESSORS_ONLN)),
            .page_size = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE)),
            .users = users};
  if (const auto free = free_space(shared_memory_folder)) {
    room.buffers = Space{*free};
  }
  if (const auto free = free_space(settings.relay_directory); free && !settings.is_sender()) {
    const std::uint64_t full_ring = sizes_for(settings, room).ring();
    room.ring = Space{*free};
    // Adding up the files takes time, and changes nothing where the free space alone is enough.
    if (sizes_for(settings, room).ring() < full_ring) {
      for (const auto& folder : session_folders(settings.relay_directory, session)) {
        room.ring->held += bytes_in_rings(folder);
      }
    }
  }
  return room;
}

}  // namespace clrtap::lttng
