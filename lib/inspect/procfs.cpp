#include "inspect/procfs.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <ctime>

#include "base/files.hpp"

namespace clrtap::inspect {
namespace {

/// A command line or a list of mappings is cut here.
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

/// The values on the line of /proc/PID/status that starts with `heading`.
std::vector<std::string_view> status_values(std::string_view status, std::string_view heading) {
  for (const std::string_view line : split(status, '\n')) {
    if (line.starts_with(heading)) {
      return split(line.substr(heading.size()), '\t');
    }
  }
  return {};
}

/// The link reads "pid:[4026531836]".
std::optional<std::uint64_t> namespace_of(const std::filesystem::path& process) {
  const auto link = read_link(process / "ns/pid");
  return link ? std::optional{leading_number(link->substr(link->find('[') + 1))} : std::nullopt;
}

std::vector<std::uint32_t> numbered_entries(const std::filesystem::path& folder) {
  std::vector<std::uint32_t> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry{folder, error}, end; !error && entry != end;
       entry.increment(error)) {
    if (const std::uint64_t number = leading_number(entry->path().filename().string())) {
      numbers.push_back(static_cast<std::uint32_t>(number));
    }
  }
  return numbers;
}

/// /proc counts start times on a clock that, unlike the events', runs while the machine sleeps.
Nanos time_asleep() {
  timespec boot{};
  ::clock_gettime(CLOCK_BOOTTIME, &boot);
  const Nanos since_boot =
      (static_cast<Nanos>(boot.tv_sec) * second) + static_cast<Nanos>(boot.tv_nsec);
  // Rounded so that it holds still, and upwards so that no start seems later than it was.
  constexpr Nanos step = 10 * millisecond;
  return (elapsed(monotonic_now(), since_boot) + step - 1) / step * step;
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
               .started = elapsed(time_asleep(), field(22) * tick),
               .start_ticks = field(22)};
}

}  // namespace

std::string boot_id() { return read_file("/proc/sys/kernel/random/boot_id", 36).value_or(""); }

Procfs::Procfs(std::filesystem::path root)
    : root_{std::move(root)}, own_namespace_{namespace_of(root_ / "self").value_or(0)} {}

std::string Procfs::read(std::uint32_t pid, const char* file) const {
  return read_file(root_ / std::to_string(pid) / file, max_file_size).value_or("");
}

std::optional<Usage> Procfs::usage(std::uint32_t pid) const {
  return parse_stat(read(pid, "stat"));
}

Usage Procfs::own_usage() const {
  const auto stat = read_file(root_ / "self/stat", max_file_size);
  return parse_stat(stat.value_or("")).value_or(Usage{});
}

bool Procfs::is_hidden(std::uint32_t pid) const {
  return pid != 0 && read(pid, "stat").empty() && ::kill(static_cast<pid_t>(pid), 0) != 0 &&
         errno == EPERM;
}

Description Procfs::describe(std::uint32_t pid) const {
  Description description;
  const std::string command_line = read(pid, "cmdline");
  for (const std::string_view argument : split(command_line, '\0')) {
    description.arguments.emplace_back(argument);
  }
  description.executable = read_link(root_ / std::to_string(pid) / "exe").value_or("");
  description.control_groups = read(pid, "cgroup");
  const std::string status = read(pid, "status");
  if (const auto users = status_values(status, "Uid:\t"); !users.empty()) {
    description.user = static_cast<std::uint32_t>(leading_number(users.front()));
  }
  const std::string mappings = read(pid, "maps");
  for (const std::string_view line : split(mappings, '\n')) {
    if (line.ends_with("/libcoreclr.so")) {
      description.runtime_library = line.substr(line.find('/'));
    }
  }
  return description;
}

std::vector<std::uint32_t> Procfs::pids() const { return numbered_entries(root_); }

std::vector<std::uint32_t> Procfs::threaded_pids() const {
  std::vector<std::uint32_t> found = pids();
  std::erase_if(found, [this](std::uint32_t pid) {
    // The folder has a link for each thread, and two of its own.
    std::error_code hidden;
    return std::filesystem::hard_link_count(root_ / std::to_string(pid) / "task", hidden) <= 3;
  });
  return found;
}

std::optional<clr::ProcessKey> Procfs::key_of(std::uint32_t pid) const {
  const std::string status = read(pid, "status");
  const auto pids = status_values(status, "NSpid:\t");
  if (pids.size() <= 1) {
    return clr::ProcessKey{own_namespace_, pid};
  }
  const auto inode = namespace_of(root_ / std::to_string(pid));
  if (!inode) {
    return std::nullopt;
  }
  return clr::ProcessKey{*inode, static_cast<std::uint32_t>(leading_number(pids.back()))};
}

bool Procfs::may_have_lttng(std::uint32_t pid) const {
  // Its listeners, named like "dotnet-ust", start as the runtime loads, and so are listed early.
  constexpr std::size_t first_threads = 64;
  const std::filesystem::path tasks = root_ / std::to_string(pid) / "task";
  std::vector<std::uint32_t> threads = numbered_entries(tasks);
  threads.resize(std::min(threads.size(), first_threads));
  return threads.empty() || std::ranges::any_of(threads, [&](std::uint32_t thread) {
           return read_file(tasks / std::to_string(thread) / "comm", 32)
               .value_or("")
               .ends_with("-ust\n");
         });
}

std::optional<std::filesystem::path> Procfs::temporary_folder(std::uint32_t pid) const {
  const std::string environment = read(pid, "environ");
  const std::filesystem::path root = root_ / std::to_string(pid) / "root";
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
  Containers found{.complete = own_namespace_ == initial_namespace && !read(1, "stat").empty()};
  for (const std::uint32_t pid : threaded_pids()) {
    if (namespace_of(root_ / std::to_string(pid)) == own_namespace_) {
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
