#pragma once

// Finds .NET processes from the parts of /proc that every user may read.

#include <set>
#include <vector>

#include "bridge/status.hpp"
#include "clr/event.hpp"
#include "inspect/procfs.hpp"
#include "inspect/rules.hpp"

namespace clrtap::inspect {

/// What any user can read about a process in /proc.
struct Sighting {
  std::uint32_t pid = 0;
  std::uint32_t inner_pid = 0;  // The pid in the process's own pid namespace.
  std::uint32_t user = 0;
  bool contained = false;  // In a pid namespace below ours.
  bool is_dotnet = false;  // By the names of its threads.
  bool has_lttng = false;
  std::uint32_t bridge_thread = 0;  // Zero if the process has not loaded the bridge.
  Nanos started = 0;
};

/// Reads a process's Sighting. Returns nullopt if the process has ended, or has too few threads to
/// be running .NET or LTTng-UST.
std::optional<Sighting> sight(std::uint32_t pid);

/// The status that the bridge publishes in its thread's name. See bridge/status.hpp.
struct BridgeStatus {
  std::optional<bridge::Trouble> trouble;
  std::uint32_t heartbeat_id = 0;  // Set only if `trouble` is empty.
};
/// Nothing if the process has no bridge, or has ended.
std::optional<BridgeStatus> bridge_status(const Sighting& process);

/// Whether a signal or a debugger has stopped the process, or its control group is frozen, as that
/// of a paused container is.
bool is_paused(std::uint32_t pid);

/// Lists the processes that have a thread named by the runtime or the bridge, or whose program is
/// `dotnet`. Runtimes before .NET 5 name no threads, so an app with its own launcher is found only
/// with `by_mappings`. That searches each process's memory map for the runtime, which is slower and
/// needs the right to read the map.
std::vector<Sighting> find_dotnet_processes(bool by_mappings);

Traits traits_with_user(const Description& description);
bool is_ignored(const Description& description, const std::vector<Rule>& rules);

/// How many .NET processes have run for ten seconds, are not ignored, and are not among `traced`,
/// the local processes whose events have come. It reads a few small files for each process on the
/// host, so call it about twice a minute.
std::size_t count_untraced(const std::set<clr::ProcessKey>& traced, const std::vector<Rule>& rules);

}  // namespace clrtap::inspect
