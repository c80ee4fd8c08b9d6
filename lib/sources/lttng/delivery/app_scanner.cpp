#include "sources/lttng/delivery/app_scanner.hpp"

#include <unistd.h>

#include <sstream>

#include "base/files.hpp"
#include "sources/lttng/control/control.hpp"

namespace clrtap::lttng {
namespace {

namespace fs = std::filesystem;

/// A new process is examined in each scan for this long, since its runtime may be yet to load.
constexpr Nanos time_to_load = 5 * second;
/// Every process is examined this often, since a script may become .NET long after it started.
constexpr Nanos sweep_interval = 30 * second;
constexpr std::size_t max_file_size = 64 * mebibyte;

/// Where `folder` really is for a process: a device, and a path in its file system. Unlike
/// /proc/PID/root, the mount table is open to every user.
std::string place_of(const fs::path& folder, const std::string& mount_table) {
  std::string place;
  std::size_t deepest = 0;
  std::istringstream lines{mount_table};
  for (std::string line; std::getline(lines, line);) {
    std::string skipped;
    std::string device;
    std::string root;
    std::string mount_point;
    std::istringstream{line} >> skipped >> skipped >> device >> root >> mount_point;
    const fs::path rest = folder.lexically_relative(mount_point);
    // Of two mounts in one place, the later hides the earlier.
    if (mount_point.size() >= deepest && !rest.empty() && *rest.begin() != "..") {
      deepest = mount_point.size();
      place = device + (root / rest / "").lexically_normal().string();
    }
  }
  return place;
}

/// Whether the process looks for its session daemon where ours is. A process in a container with
/// its own LTTng does not, and this clrtap leaves it out.
bool uses_our_daemon(const inspect::Sighting& process, const fs::path& socket_directory) {
  const fs::path proc = inspect::proc_folder(process.pid);
  if (socket_directory != control::system_socket_directory) {
    const std::string home = socket_directory.parent_path();
    const std::string variables = '\0' + read_file(proc / "environ", max_file_size).value_or("");
    const auto has = [&](const std::string& start) {
      return variables.find('\0' + start) != std::string::npos;
    };
    return process.user == ::geteuid() &&
           has((has("LTTNG_HOME=") ? "LTTNG_HOME=" : "HOME=") + home + '\0');
  }
  std::error_code ignored;
  const std::string ours = place_of(fs::weakly_canonical(socket_directory, ignored),
                                    read_file("/proc/self/mountinfo", max_file_size).value_or(""));
  const std::string mounts = read_file(proc / "mountinfo", max_file_size).value_or("");
  // /var/run is a link to /run in most images, but not in all.
  return place_of("/run/lttng", mounts) == ours || place_of(socket_directory, mounts) == ours;
}

}  // namespace

void AppScanner::examine(std::uint32_t pid, const Request& request, Seen& seen) {
  const std::optional<inspect::Sighting> sighting = inspect::sight(pid);
  if (!sighting || (!sighting->has_lttng && sighting->bridge_thread == 0)) {
    seen.app.reset();
  } else if (seen.app && seen.app->process.started == sighting->started) {
    seen.app->process = *sighting;  // It stays ours, even if its mount has gone stale.
  } else if (uses_our_daemon(*sighting, request.socket_directory)) {
    seen.app = App{*sighting};
  } else {
    seen.app.reset();
  }
}

Scan AppScanner::scan(const Request& request) {
  Scan scan{.began = monotonic_now(),
            .knows_pauses = request.find_pauses,
            .is_partial = inspect::Procfs{}.is_hidden(1)};
  const bool sweeps = scan.began >= next_sweep_;
  next_sweep_ = sweeps ? scan.began + sweep_interval : next_sweep_;
  std::map<std::uint32_t, Seen> still_there;
  for (const std::uint32_t pid : inspect::Procfs{}.pids()) {
    auto known = seen_.extract(pid);
    Seen& seen = still_there[pid] = known ? std::move(known.mapped()) : Seen{scan.began};
    if (sweeps || elapsed(seen.first_seen, scan.began) < time_to_load) {
      examine(pid, request, seen);
    }
    if (seen.app) {
      App& app = scan.apps.emplace_back(*seen.app);
      app.bridge = inspect::bridge_status(app.process);
      app.is_paused = request.find_pauses && inspect::is_paused(pid);
    }
  }
  seen_ = std::move(still_there);
  return scan;
}

}  // namespace clrtap::lttng
