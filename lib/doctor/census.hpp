#pragma once

// Finds .NET processes from the parts of /proc that every user may read.

#include <filesystem>
#include <set>
#include <vector>

#include "clr/event.hpp"
#include "process/procfs.hpp"
#include "process/rules.hpp"

namespace clrtap::doctor {

std::filesystem::path proc_folder(std::uint32_t pid);
/// The numbers that name the entries of a folder in /proc, lowest first.
std::vector<std::uint32_t> ids_in(const std::filesystem::path& folder, std::size_t limit);
/// The numbers on a line of /proc/PID/status, such as "Groups".
std::vector<std::uint32_t> status_numbers(std::uint32_t pid, const std::string& heading);

struct Sighting {
  std::uint32_t pid = 0;
  std::uint32_t inner_pid = 0;  // As the process itself sees it.
  bool contained = false;       // In a pid namespace below ours.
  bool has_lttng = false;
  Nanos started = 0;
};

/// A process counts if the runtime has named one of its threads, or its program is `dotnet`. Before
/// .NET 5 no thread is named, so an app with a launcher of its own is found only by `by_mappings`,
/// which is slower and needs the right to read them.
std::vector<Sighting> find_dotnet_processes(bool by_mappings);

process::Traits traits_with_user(const process::Description& description);
bool is_ignored(const process::Description& description, const std::vector<process::Rule>& rules);

/// How many .NET processes have run for ten seconds, are not ignored, and are not among `traced`,
/// the local processes whose events have come. It reads a few small files for each process on the
/// host, so call it about twice a minute.
std::size_t count_untraced(const std::set<clr::ProcessKey>& traced,
                           const std::vector<process::Rule>& rules);

}  // namespace clrtap::doctor
