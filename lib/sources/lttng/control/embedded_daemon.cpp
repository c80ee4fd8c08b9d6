#include "sources/lttng/control/embedded_daemon.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/child.hpp"
#include "base/files.hpp"
#include "base/log.hpp"
#include "inspect/procfs.hpp"

namespace clrtap::lttng {
namespace {

constexpr std::size_t max_log_size = std::size_t{256} * 1024;

/// Tells a live process from any other that has had its pid. Empty if it has ended.
std::string identity_of(pid_t pid) {
  const auto usage = inspect::Procfs{}.usage(static_cast<std::uint32_t>(pid));
  return usage ? fmt::format("{} {} {}", pid, usage->start_ticks, inspect::boot_id()) : "";
}

std::optional<std::string> read_log(const std::filesystem::path& file) {
  return read_file(file, 2 * max_log_size);
}

std::string last_line_of(const std::filesystem::path& file) {
  std::string text = read_log(file).value_or("");
  text.erase(text.find_last_not_of('\n') + 1);
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

EmbeddedDaemon::EmbeddedDaemon(std::string program, const std::filesystem::path& state_directory)
    : program_{std::move(program)},
      pid_file_{state_directory / (program_ + ".pid")},
      log_file_{state_directory / (program_ + ".log")},
      identity_{read_file(pid_file_, 256).value_or("")} {
  const auto pid = static_cast<pid_t>(std::strtol(identity_.c_str(), nullptr, 10));
  if (pid > 1 && identity_of(pid) == identity_) {
    pid_ = pid;
    log_ = pin_file(fmt::format("/proc/{}/fd/{}", pid_, STDERR_FILENO));
    if (!log_) {
      log_ = pin_file(log_file_);
    }
    log::info("adopted {} (pid {}) from an earlier run", program_, pid_);
  }
}

void EmbeddedDaemon::start(const std::vector<std::string>& arguments) {
  std::vector<std::string> words{program_};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const FileDescriptor nothing{::open("/dev/null", O_RDONLY | O_CLOEXEC)};
  log_ = FileDescriptor{::open(
      log_file_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600)};
  if (!log_) {
    throw_errno("cannot write " + log_file_.string());
  }
  started_ = monotonic_now();
  was_asked_to_stop_ = false;
  pid_ = start_program(std::move(words), {nothing.get(), log_.get(), log_.get()});
  identity_ = identity_of(pid_);
  log::info("started {} (pid {})", program_, pid_);
  replace_file(pid_file_, identity_);
}

bool EmbeddedDaemon::running() {
  // Never waits: even a killed process stays for as long as a disk or a debugger holds it.
  std::erase_if(unreaped_, [](pid_t pid) { return ::waitpid(pid, nullptr, WNOHANG) != 0; });
  if (pid_ != 0 && (identity_.empty() || identity_of(pid_) != identity_)) {
    const std::string last_message = was_asked_to_stop_ ? "" : last_line_of(path_of(log_));
    log::info("{} has ended{}{}", program_,
              last_message.empty() ? "" : "; it last said: ", last_message);
    forget();
  }
  std::error_code error;
  if (pid_ != 0 && std::filesystem::file_size(path_of(log_), error) > max_log_size && !error) {
    std::filesystem::resize_file(path_of(log_), 0, error);
  }
  return pid_ != 0;
}

void EmbeddedDaemon::restore_files() {
  if (pid_ == 0) {
    return;
  }
  if (std::error_code unknown; !std::filesystem::exists(pid_file_, unknown)) {
    replace_file(pid_file_, identity_);
  }
  if (!is_at(log_, log_file_)) {
    const std::string text = read_log(path_of(log_)).value_or("");
    if (read_log(log_file_) != text) {
      replace_file(log_file_, text);
    }
  }
}

void EmbeddedDaemon::ask_to_stop() {
  was_asked_to_stop_ = true;
  if (pid_ != 0) {
    ::kill(pid_, SIGTERM);
    ::kill(-pid_, SIGCONT);
  }
}

void EmbeddedDaemon::kill() {
  if (running()) {
    forget();
  }
}

void EmbeddedDaemon::forget() {
  // The group has the session daemon's consumers, which hold the shared memory.
  ::kill(-pid_, SIGKILL);
  unreaped_.push_back(pid_);
  pid_ = 0;
  std::error_code ignored;
  std::filesystem::remove(pid_file_, ignored);
}

std::vector<std::string> session_daemon_arguments() { return {"--no-kernel"}; }

std::vector<std::string> relay_arguments(const Settings& settings) {
  const Relay& relay = settings.relay;
  const auto url = [&](std::uint16_t port) {
    return fmt::format("{}://{}:{}", relay.host == "::1" ? "tcp6" : "tcp", relay.live().url_host(),
                       port);
  };
  return {"--control-port=" + url(relay.control_port), "--data-port=" + url(relay.data_port),
          "--live-port=" + url(relay.live_port), "--output=" + settings.relay_directory.string(),
          "--group-output-by-host"};
}

}  // namespace clrtap::lttng
