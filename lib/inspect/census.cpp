#include "inspect/census.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "base/files.hpp"
#include "inspect/naming.hpp"

namespace clrtap::inspect {
namespace {

/// A process with fewer threads is skipped. A traced process has at least the main thread and one
/// of LTTng-UST's, and the runtime adds several more.
constexpr std::uint64_t min_threads = 2;
/// Only this many threads' names are read. The runtime and LTTng start their threads before any of
/// the app's code runs.
constexpr std::size_t max_threads_read = 16;
/// A younger process is not counted as untraced, because its first events may not have been read.
constexpr Nanos settling_time = 10 * second;

std::optional<BridgeStatus> parse_bridge_status(std::string_view name) {
  constexpr std::size_t id_size = 8;
  if (!name.starts_with(bridge::thread_prefix)) {
    return std::nullopt;
  }
  name.remove_prefix(bridge::thread_prefix.size());
  if (const auto* known = std::ranges::find(bridge::trouble_names, name);
      known != bridge::trouble_names.end()) {
    return BridgeStatus{static_cast<bridge::Trouble>(known - bridge::trouble_names.begin())};
  }
  BridgeStatus status;
  const char* end = std::from_chars(name.begin(), name.end(), status.heartbeat_id, 16).ptr;
  return name.size() == id_size && end == name.end() ? std::optional{status} : std::nullopt;
}

/// `line` is one of /proc/PID/cgroup: "0::PATH" for version 2, or "ID:CONTROLLERS:PATH".
bool is_frozen(std::string_view line) {
  const std::filesystem::path root = "/sys/fs/cgroup";
  const std::string_view group = line.substr(std::min(line.find(":/") + 2, line.size()));
  const auto holds = [](const std::filesystem::path& file, std::string_view text) {
    return read_file(file, 256).value_or("").find(text) != std::string::npos;
  };
  if (line.starts_with("0::")) {
    return holds(root / group / "cgroup.events", "frozen 1") ||
           holds(root / "unified" / group / "cgroup.events", "frozen 1");
  }
  return line.find(":freezer:") != std::string_view::npos &&
         holds(root / "freezer" / group / "freezer.state", "FROZEN");
}

}  // namespace

std::optional<Sighting> sight(std::uint32_t pid) {
  const auto usage = Procfs{}.usage(pid);
  if (!usage || usage->threads < min_threads) {
    return std::nullopt;
  }
  const std::vector<std::uint32_t> pids = status_numbers(pid, "NSpid");
  const std::vector<std::uint32_t> users = status_numbers(pid, "Uid");
  if (pids.empty() || users.size() < 2) {
    return std::nullopt;
  }
  Sighting process{.pid = pid,
                   .inner_pid = pids.back(),
                   .user = users[1],  // LTTng goes by the effective user.
                   .contained = pids.size() > 1,
                   .started = usage->started};
  for (const std::uint32_t thread : ids_in(proc_folder(pid) / "task", max_threads_read)) {
    const std::string name = thread_name(pid, thread);
    if (process.bridge_thread == 0 && parse_bridge_status(name)) {
      process.bridge_thread = thread;
    }
    process.is_dotnet |= name.starts_with(".NET ") || name == "dotnet";
    process.has_lttng |= name.ends_with("-ust");
  }
  return process;
}

std::optional<BridgeStatus> bridge_status(const Sighting& process) {
  return process.bridge_thread == 0
             ? std::nullopt
             : parse_bridge_status(thread_name(process.pid, process.bridge_thread));
}

bool is_paused(std::uint32_t pid) {
  const std::string stat = read_proc(pid, "stat");
  const std::string_view state = std::string_view{stat}.substr(stat.rfind(')') + 1);
  if (state.starts_with(" T") || state.starts_with(" t")) {
    return true;
  }
  std::istringstream groups{read_proc(pid, "cgroup")};
  for (std::string line; std::getline(groups, line);) {
    if (is_frozen(line)) {
      return true;
    }
  }
  return false;
}

std::vector<Sighting> find_dotnet_processes(bool by_mappings) {
  const Procfs procfs;
  std::vector<Sighting> found;
  for (const std::uint32_t pid : procfs.pids()) {
    const std::optional<Sighting> process = sight(pid);
    if (process && (process->is_dotnet || process->bridge_thread != 0 ||
                    (by_mappings && !procfs.describe(pid).runtime_library.empty()))) {
      found.push_back(*process);
    }
  }
  return found;
}

Traits traits_with_user(const Description& description) {
  Traits traits = traits_of(description);
  traits.user = user_name(description.user);
  return traits;
}

bool is_ignored(const Description& description, const std::vector<Rule>& rules) {
  const Rule* rule = find_rule(rules, traits_with_user(description));
  return rule != nullptr && rule->ignore;
}

std::size_t count_untraced(const std::set<clr::ProcessKey>& traced,
                           const std::vector<Rule>& rules) {
  const Procfs procfs;
  std::multiset<std::pair<bool, std::uint32_t>> unmatched;
  for (const clr::ProcessKey& key : traced) {
    unmatched.emplace(key.pid_namespace != 0 && key.pid_namespace != procfs.own_namespace(),
                      key.pid);
  }
  std::size_t count = 0;
  for (const Sighting& process : find_dotnet_processes(false)) {
    // The match is approximate: another user's pid namespace cannot be read, and most containers'
    // apps are pid 1. So each traced process accounts for one process with the same pid, which in a
    // container must also have loaded LTTng.
    const auto match = unmatched.find({process.contained, process.inner_pid});
    if (match != unmatched.end() && (process.has_lttng || !process.contained)) {
      unmatched.erase(match);
    } else if (elapsed(process.started, monotonic_now()) >= settling_time &&
               (rules.empty() || !is_ignored(procfs.describe(process.pid), rules))) {
      ++count;
    }
  }
  return count;
}

}  // namespace clrtap::inspect
