#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clr/event.hpp"
#include "inspect/usage.hpp"

namespace clrtap::inspect {

/// The kernel's fixed inode for the first pid namespace, from which every process is visible.
constexpr std::uint64_t initial_namespace = 0xEFFFFFFC;

/// Differs after each boot, which also restarts the monotonic clock.
std::string boot_id();

std::filesystem::path proc_folder(std::uint32_t pid);
/// A file in that folder. Empty if it cannot be read.
std::string read_proc(std::uint32_t pid, const std::string& file);
/// The numbers that name the first `limit` entries of a folder in /proc, lowest first.
std::vector<std::uint32_t> ids_in(const std::filesystem::path& folder, std::size_t limit);
/// The numbers on a line of /proc/PID/status, such as "Groups".
std::vector<std::uint32_t> status_numbers(std::uint32_t pid, const std::string& heading);
std::string thread_name(std::uint32_t pid, std::uint32_t thread);

/// What names a running process. Parts that may not be read are empty.
struct Description {
  std::vector<std::string> arguments;
  std::string executable;
  std::string control_groups;
  std::string runtime_library;  // The path of libcoreclr.so.
  std::uint32_t user = clr::Origin::unknown_user;
};

/// The processes that this one can see, by their pids as it sees them.
///
/// describe() and temporary_folder() read a process's memory, and hang while that process is stuck
/// in a file system. The daemon calls them only off the event loop.
class Procfs {
 public:
  Procfs();

  [[nodiscard]] std::uint64_t own_namespace() const { return own_namespace_; }
  /// Nothing if the process has ended or is hidden.
  [[nodiscard]] std::optional<Usage> usage(std::uint32_t pid) const;
  [[nodiscard]] Usage own_usage() const;
  /// Whether the pid is in use although its folder cannot be read, as under `hidepid`.
  [[nodiscard]] bool is_hidden(std::uint32_t pid) const;
  [[nodiscard]] Description describe(std::uint32_t pid) const;
  [[nodiscard]] std::vector<std::uint32_t> pids() const;
  /// Those with several threads, as every .NET process has. This leaves out a process that is stuck
  /// in exec(), most of whose files in /proc would hang a reader.
  [[nodiscard]] std::vector<std::uint32_t> threaded_pids() const;
  /// How its events name it. Nothing for another user's container, without CAP_SYS_PTRACE.
  [[nodiscard]] std::optional<clr::ProcessKey> key_of(std::uint32_t pid) const;
  /// False only if it is known to have no thread of LTTng-UST's.
  [[nodiscard]] bool may_have_lttng(std::uint32_t pid) const;
  /// The way into its own $TMPDIR. Nothing if this user may not look.
  [[nodiscard]] std::optional<std::filesystem::path> temporary_folder(std::uint32_t pid) const;

  struct Containers {
    std::map<std::pair<std::uint64_t, std::uint32_t>, std::uint32_t> pids;  // By namespace and pid.
    bool complete = true;  // Whether a process that is not listed does not exist.
  };
  /// The threaded processes in other pid namespaces. Those of other users need CAP_SYS_PTRACE.
  [[nodiscard]] Containers containers() const;

 private:
  std::uint64_t own_namespace_;
};

}  // namespace clrtap::inspect
