#include "incidents/command.hpp"

#include <fcntl.h>
#include <poll.h>

#include <cstdlib>
#include <fstream>

#include "base/child.hpp"
#include "base/files.hpp"
#include "incidents/triggers.hpp"

namespace clrtap::incidents {
namespace {

constexpr std::size_t max_logged_bytes = std::size_t{256} * 1024;

/// The pid for CLRTAP_PID, or empty if the process has ended. A newer process with the same pid is
/// not taken for it.
std::string pid_if_running(const Trigger& trigger) {
  const std::uint32_t pid = VisiblePids{}.of(trigger);
  const auto usage = inspect::Procfs{}.usage(pid);
  return usage && usage->started <= trigger.time ? std::to_string(pid) : "";
}

void set_environment(const Job& job) {
  const Trigger& trigger = job.trigger;
  ::setenv("CLRTAP_PID", pid_if_running(trigger).c_str(), 1);
  ::setenv("CLRTAP_APP", trigger.app.c_str(), 1);
  ::setenv("CLRTAP_HOST", trigger.host.c_str(), 1);
  ::setenv("CLRTAP_RULE", std::string{name_of(trigger.measure)}.c_str(), 1);
  ::setenv("CLRTAP_FOLDER", job.folder.c_str(), 1);
  for (const char* daemons_own : {"NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID"}) {
    ::unsetenv(daemons_own);
  }
}

/// Copies the command's output to the log, waiting up to 50 ms for some. Once `room` is used up,
/// output is read and dropped.
void copy_output(int pipe, std::ofstream& log, std::size_t& room) {
  pollfd readable{.fd = pipe, .events = POLLIN};
  std::string block(std::size_t{64} * 1024, '\0');  // All that a pipe holds.
  const auto size = ::poll(&readable, 1, 50) > 0 ? ::read(pipe, block.data(), block.size()) : 0;
  block.resize(std::min(room, size < 0 ? 0 : static_cast<std::size_t>(size)));
  room -= block.size();
  log << block << std::flush;
}

}  // namespace

std::string run_command(const Job& job) {
  std::filesystem::current_path(job.folder);
  set_environment(job);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw_errno("cannot make a pipe");
  }
  const FileDescriptor output{ends[0]};
  const FileDescriptor writing_end{ends[1]};
  const FileDescriptor nothing{::open("/dev/null", O_RDONLY | O_CLOEXEC)};

  std::ofstream log{"command.log", std::ios::binary};
  std::optional<std::string> failure;
  try {
    Child child{job.command, {nothing.get(), ends[1], ends[1]}, job.command_timeout};
    for (std::size_t room = max_logged_bytes; !failure;) {
      failure = child.poll();
      copy_output(output.get(), log, room);
    }
    failure = failure->empty() ? "" : job.command.front() + " " + *failure;
  } catch (const std::system_error& error) {
    failure = error.what();
  }
  log << (failure->empty() ? "" : "\nclrtap: " + *failure + "\n");
  return *failure;
}

}  // namespace clrtap::incidents
