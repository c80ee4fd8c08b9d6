#include "inspect/procfs.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <ctime>
#include <iterator>
#include <sstream>

#include "base/files.hpp"

namespace clrtap::inspect {
namespace {

/// A longer file in /proc, such as a command line or a memory map, is truncated to 1 MiB.
constexpr std::size_t max_file_size = std::size_t{1024} * 1024;

std::uint64_t leading_number(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

/// The link reads "pid:[4026531836]".
std::optional<std::uint64_t> namespace_of(const std::filesystem::path& process) {
  const auto link = read_link(process / "ns/pid");
  return link ? std::optional{leading_number(link->substr(link->find('[') + 1))} : std::nullopt;
}

/// How long the machine has been suspended since boot. Start times in /proc include that time, and
/// event times do not.
Nanos time_asleep() {
  timespec boot{};
  ::clock_gettime(CLOCK_BOOTTIME, &boot);
  const Nanos since_boot =
      (static_cast<Nanos>(boot.tv_sec) * second) + static_cast<Nanos>(boot.tv_nsec);
  // Rounded to 10 ms so that calls agree, and upwards so that no start seems later than it was.
  constexpr Nanos step = 10 * millisecond;
  return (saturating_sub(since_boot, monotonic_now()) + step - 1) / step * step;
}

std::optional<Usage> parse_stat(std::string_view stat) {
  // The name may hold anything, even ") ". proc(5) numbers the fields, and the state is the third.
  const std::size_t name_end = stat.rfind(") ");
  if (name_end == std::string_view::npos) {
    return std::nullopt;
  }
  const auto fields = split(stat.substr(name_end + 2), ' ');
  if (fields.size() < 22 || fields[0] == "Z" || fields[0] == "X") {
    return std::nullopt;
  }
  const auto field = [&](std::size_t number) { return leading_number(fields[number - 3]); };
  const Nanos tick = second / static_cast<Nanos>(::sysconf(_SC_CLK_TCK));
  return Usage{.user_time = field(14) * tick,
               .system_time = field(15) * tick,
               .resident_bytes = field(24) * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE)),
               .threads = field(20),
               .started = saturating_sub(field(22) * tick, time_asleep()),
               .start_ticks = field(22)};
}

}  // namespace

std::string boot_id() { return read_file("/proc/sys/kernel/random/boot_id", 36).value_or(""); }

std::filesystem::path proc_folder(std::uint32_t pid) { return "/proc/" + std::to_string(pid); }

std::string read_proc(std::uint32_t pid, const std::string& file) {
  return read_file(proc_folder(pid) / file, max_file_size).value_or("");
}

std::vector<std::uint32_t> ids_in(const std::filesystem::path& folder, std::size_t limit) {
  std::vector<std::uint32_t> ids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry{folder, error}, end;
       !error && entry != end && ids.size() < limit; entry.increment(error)) {
    if (const std::uint64_t id = leading_number(entry->path().filename().native())) {
      ids.push_back(static_cast<std::uint32_t>(id));
    }
  }
  std::ranges::sort(ids);
  return ids;
}

std::vector<std::uint32_t> status_numbers(std::uint32_t pid, const std::string& heading) {
  const std::string status = read_proc(pid, "status");
  const std::size_t line = status.find("\n" + heading + ":");
  if (line == std::string::npos) {
    return {};
  }
  std::istringstream numbers{status.substr(line + heading.size() + 2)};
  return {std::istream_iterator<std::uint32_t>{numbers}, {}};
}

std::string thread_name(std::uint32_t pid, std::uint32_t thread) {
  const std::string line = read_proc(pid, "task/" + std::to_string(thread) + "/comm");
  return line.substr(0, line.rfind('\n'));
}

Procfs::Procfs() : own_namespace_{namespace_of("/proc/self").value_or(0)} {}

std::optional<Usage> Procfs::usage(std::uint32_t pid) const {
  return parse_stat(read_proc(pid, "stat"));
}

Usage Procfs::own_usage() const {
  const auto stat = read_file("/proc/self/stat", max_file_size);
  return parse_stat(stat.value_or("")).value_or(Usage{});
}

bool Procfs::is_hidden(std::uint32_t pid) const {
  return pid != 0 && read_proc(pid, "stat").empty() && ::kill(static_cast<pid_t>(pid), 0) != 0 &&
         errno == EPERM;
}

Description Procfs::describe(std::uint32_t pid) const {
  Description description;
  const std::string command_line = read_proc(pid, "cmdline");
  for (const std::string_view argument : split(command_line, '\0')) {
    description.arguments.emplace_back(argument);
  }
  description.executable = read_link(proc_folder(pid) / "exe").value_or("");
  description.control_groups = read_proc(pid, "cgroup");
  if (const auto users = status_numbers(pid, "Uid"); !users.empty()) {
    description.user = users.front();
  }
  const std::string mappings = read_proc(pid, "maps");
  for (const std::string_view line : split(mappings, '\n')) {
    if (line.ends_with("/libcoreclr.so")) {
      description.runtime_library = line.substr(line.find('/'));
    }
  }
  return description;
}

std::vector<std::uint32_t> Procfs::pids() const { return ids_in("/proc", SIZE_MAX); }

std::vector<std::uint32_t> Procfs::threaded_pids() const {
  std::vector<std::uint32_t> found = pids();
  std::erase_if(found, [](std::uint32_t pid) {
    // The task folder's link count is 2 plus the number of threads.
    std::error_code hidden;
    return std::filesystem::hard_link_count(proc_folder(pid) / "task", hidden) <= 3;
  });
  return found;
}

std::optional<clr::ProcessKey> Procfs::key_of(std::uint32_t pid) const {
  const auto pids = status_numbers(pid, "NSpid");
  if (pids.size() <= 1) {
    return clr::ProcessKey{own_namespace_, pid};
  }
  const auto inode = namespace_of(proc_folder(pid));
  if (!inode) {
    return std::nullopt;
  }
  return clr::ProcessKey{*inode, pids.back()};
}

bool Procfs::may_have_lttng(std::uint32_t pid) const {
  // LTTng-UST's listener threads, named like "dotnet-ust", start as the runtime loads, so they are
  // among the first threads listed.
  constexpr std::size_t max_threads_read = 64;
  const std::vector<std::uint32_t> threads = ids_in(proc_folder(pid) / "task", max_threads_read);
  return threads.empty() || std::ranges::any_of(threads, [pid](std::uint32_t thread) {
           return thread_name(pid, thread).ends_with("-ust");
         });
}

std::optional<std::filesystem::path> Procfs::temporary_folder(std::uint32_t pid) const {
  const std::string environment = read_proc(pid, "environ");
  const std::filesystem::path root = proc_folder(pid) / "root";
  if (!read_link(root)) {
    return std::nullopt;
  }
  for (const std::string_view variable : split(environment, '\0')) {
    if (constexpr std::string_view start = "TMPDIR=/"; variable.starts_with(start)) {
      return root / std::filesystem::path{variable.substr(start.size())}.relative_path();
    }
  }
  return root / "tmp";
}

Procfs::Containers Procfs::containers() const {
  Containers found{.complete =
                       own_namespace_ == initial_namespace && !read_proc(1, "stat").empty()};
  for (const std::uint32_t pid : threaded_pids()) {
    if (namespace_of(proc_folder(pid)) == own_namespace_) {
      continue;
    }
    const auto key = key_of(pid);
    if (!key) {
      found.complete = false;
    } else if (key->pid_namespace != own_namespace_) {
      found.pids[{key->pid_namespace, key->pid}] = pid;
    }
  }
  return found;
}

}  // namespace clrtap::inspect
