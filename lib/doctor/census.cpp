#include "doctor/census.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "process/naming.hpp"
#include "support/files.hpp"

namespace clrtap::doctor {
namespace {

/// The main thread, the finalizer, and at least one of the runtime's native helpers.
constexpr std::uint64_t fewest_threads = 3;
/// The runtime and LTTng start theirs before any code of the app has run.
constexpr std::size_t first_threads = 16;
/// Long enough for a new process's first events to have been read.
constexpr Nanos settling_time = 10 * second;

std::vector<std::string> first_thread_names(std::uint32_t pid) {
  const std::filesystem::path tasks = proc_folder(pid) / "task";
  std::vector<std::string> names;
  for (const std::uint32_t thread : ids_in(tasks, first_threads)) {
    names.push_back(read_file(tasks / std::to_string(thread) / "comm", 64).value_or(""));
  }
  return names;
}

}  // namespace

std::filesystem::path proc_folder(std::uint32_t pid) { return fmt::format("/proc/{}", pid); }

std::vector<std::uint32_t> ids_in(const std::filesystem::path& folder, std::size_t limit) {
  std::vector<std::uint32_t> ids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry{folder, error}, end;
       !error && entry != end && ids.size() < limit; entry.increment(error)) {
    if (const auto id = std::strtoul(entry->path().filename().c_str(), nullptr, 10); id != 0) {
      ids.push_back(static_cast<std::uint32_t>(id));
    }
  }
  std::ranges::sort(ids);
  return ids;
}

std::vector<std::uint32_t> status_numbers(std::uint32_t pid, const std::string& heading) {
  const std::string status = read_file(proc_folder(pid) / "status", 1U << 20U).value_or("");
  const std::size_t line = status.find("\n" + heading + ":");
  if (line == std::string::npos) {
    return {};
  }
  std::istringstream numbers{status.substr(line + heading.size() + 2)};
  return {std::istream_iterator<std::uint32_t>{numbers}, {}};
}

std::vector<Sighting> find_dotnet_processes(bool by_mappings) {
  const process::Procfs procfs;
  std::vector<Sighting> found;
  for (const std::uint32_t pid : ids_in("/proc", SIZE_MAX)) {
    const auto usage = procfs.usage(pid);
    if (!usage || usage->threads < fewest_threads) {
      continue;
    }
    const std::vector<std::string> threads = first_thread_names(pid);
    const bool is_named_so = std::ranges::any_of(threads, [](const std::string& name) {
      return name.starts_with(".NET ") || name == "dotnet\n";
    });
    if (!is_named_so && (!by_mappings || procfs.describe(pid).runtime_library.empty())) {
      continue;
    }
    const std::vector<std::uint32_t> pids = status_numbers(pid, "NSpid");
    if (pids.empty()) {
      continue;
    }
    found.push_back({.pid = pid,
                     .inner_pid = pids.back(),
                     .contained = pids.size() > 1,
                     .has_lttng = std::ranges::any_of(
                         threads, [](const std::string& name) { return name.ends_with("-ust\n"); }),
                     .started = usage->started});
  }
  return found;
}

process::Traits traits_with_user(const process::Description& description) {
  process::Traits traits = process::traits_of(description);
  traits.user = process::user_name(description.user);
  return traits;
}

bool is_ignored(const process::Description& description, const std::vector<process::Rule>& rules) {
  const process::Rule* rule = process::find_rule(rules, traits_with_user(description));
  return rule != nullptr && rule->ignore;
}

std::size_t count_untraced(const std::set<clr::ProcessKey>& traced,
                           const std::vector<process::Rule>& rules) {
  const process::Procfs procfs;
  std::multiset<std::pair<bool, std::uint32_t>> unclaimed;
  for (const clr::ProcessKey& key : traced) {
    unclaimed.emplace(key.pid_namespace != 0 && key.pid_namespace != procfs.own_namespace(),
                      key.pid);
  }
  std::size_t count = 0;
  for (const Sighting& process : find_dotnet_processes(false)) {
    // Another user's namespace cannot be read, and most containers' apps are pid 1. So each traced
    // process vouches for one with its pid, and only for one that has loaded LTTng.
    const auto match = unclaimed.find({process.contained, process.inner_pid});
    if (match != unclaimed.end() && (process.has_lttng || !process.contained)) {
      unclaimed.erase(match);
    } else if (elapsed(process.started, monotonic_now()) >= settling_time &&
               (rules.empty() || !is_ignored(procfs.describe(process.pid), rules))) {
      ++count;
    }
  }
  return count;
}

}  // namespace clrtap::doctor
