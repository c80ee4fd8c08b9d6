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

/// The kernel's boot id, which changes at each boot, when the monotonic clock also restarts.
std::string boot_id();

std::filesystem::path proc_folder(std::uint32_t pid);
/// The content of /proc/PID/`file`, or empty text if the file cannot be read.
std::string read_proc(std::uint32_t pid, const std::string& file);
/// The numbers that name the first `limit` entries of a folder in /proc, lowest first.
std::vector<std::uint32_t> ids_in(const std::filesystem::path& folder, std::size_t limit);
/// The numbers on a line of /proc/PID/status, such as "Groups".
std::vector<std::uint32_t> status_numbers(std::uint32_t pid, const std::string& heading);
std::string thread_name(std::uint32_t pid, std::uint32_t thread);

/// The facts from which a running process is named. Those that cannot be read are empty.
struct Description {
  std::vector<std::string> arguments;
  std::string executable;
  std::string control_groups;
  std::string runtime_library;  // The path of libcoreclr.so.
  std::uint32_t user = clr::Origin::unknown_user;
};

/// Reads /proc. Pids are those of clrtap's own pid namespace.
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
  /// The pids of processes with several threads, which every .NET process has. This leaves out a
  /// process that is stuck in exec(), most of whose files in /proc would hang a reader.
  [[nodiscard]] std::vector<std::uint32_t> threaded_pids() const;
  /// The key by which the process's events identify it. Nullopt for a process in another user's
  /// container, unless clrtap has CAP_SYS_PTRACE.
  [[nodiscard]] std::optional<clr::ProcessKey> key_of(std::uint32_t pid) const;
  /// False only if the process is known to have no LTTng-UST thread.
  [[nodiscard]] bool may_have_lttng(std::uint32_t pid) const;
  /// The path to the process's $TMPDIR through /proc/PID/root. Nullopt if access is denied.
  [[nodiscard]] std::optional<std::filesystem::path> temporary_folder(std::uint32_t pid) const;

  struct Containers {
    std::map<std::pair<std::uint64_t, std::uint32_t>, std::uint32_t> pids;  // By namespace and pid.
    bool complete = true;  // False if some processes could not be seen, so `pids` may lack them.
  };
  /// The threaded processes in other pid namespaces. Those of other users need CAP_SYS_PTRACE.
  [[nodiscard]] Containers containers() const;

 private:
  std::uint64_t own_namespace_;
};

}  // namespace clrtap::inspect
