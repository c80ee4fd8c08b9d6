#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <future>
#include <thread>

#include "base/files.hpp"
#include "doctor/doctor.hpp"
#include "inspect/census.hpp"
#include "inspect/naming.hpp"
#include "sources/lttng/control/control.hpp"
#include "sources/lttng/relay/relay_folders.hpp"

namespace clrtap::doctor {
namespace {

/// No filter makes this one safe: the app crashes before filters run.
constexpr const char* crashing_tracepoint = "DotNETRuntime:ExceptionThrown_V1";

void check_version(Report& report) {
  const std::unique_ptr<FILE, int (*)(FILE*)> program{
      ::popen("lttng-sessiond --version 2>/dev/null", "r"), ::pclose};
  std::string text(64, '\0');
  text.resize(program ? std::fread(text.data(), 1, text.size(), program.get()) : 0);
  int major = 0;
  int minor = 0;
  if (!RE2::PartialMatch(text, R"((\d+)\.(\d+))", &major, &minor)) {
    report.finding("lttng-missing", "lttng-sessiond is not on PATH", "apt-get install lttng-tools");
  } else if (std::pair{major, minor} < std::pair{2, 12}) {
    report.finding("lttng-too-old",
                   fmt::format("LTTng {}.{} cannot tell containers' pids apart", major, minor),
                   "install lttng-tools 2.12 or later");
  } else {
    report.ok(fmt::format("LTTng {}.{} is installed", major, minor));
  }
}

/// The pid of the running daemon, found by its lock on the state folder. If there is none, the pid
/// of this process, whose user may be about to start it.
std::uint32_t daemon_or_self(const std::filesystem::path& state_directory) {
  auto pid = static_cast<std::uint32_t>(::getpid());
  struct stat folder{};
  if (::stat(state_directory.c_str(), &folder) == 0) {
    RE2::PartialMatch(read_file("/proc/locks", 1U << 24U).value_or(""),
                      fmt::format(R"(FLOCK +ADVISORY +WRITE ([1-9]\d*) {:02x}:{:02x}:{} )",
                                  major(folder.st_dev), minor(folder.st_dev), folder.st_ino),
                      &pid);
  }
  return pid;
}

/// Whether the process may open a file that is closed to all but its owner and its group.
bool may_open(std::uint32_t pid, const struct stat& file) {
  const auto has = [pid](const char* heading, std::uint32_t id) {
    return std::ranges::count(inspect::status_numbers(pid, heading), id) > 0;
  };
  return has("Uid", 0) || has("Uid", file.st_uid) || has("Gid", file.st_gid) ||
         has("Groups", file.st_gid);
}

/// True if this process may itself put questions to the session daemon, should there be one.
bool check_group(const Setup& setup, Report& report) {
  struct stat socket{};
  if (::stat((setup.socket_directory / "client-lttng-sessiond").c_str(), &socket) != 0) {
    return true;
  }
  const std::uint32_t pid = daemon_or_self(setup.config.state_dir);
  if (!may_open(pid, socket)) {
    const std::string user = inspect::user_name(inspect::Procfs{}.describe(pid).user);
    if (socket.st_gid == 0) {
      report.finding("no-tracing-group",
                     "the session daemon started with no group 'tracing', so it obeys only root",
                     "groupadd --force --system tracing && systemctl restart lttng-sessiond");
    } else {
      report.finding(
          "not-in-tracing-group",
          fmt::format("clrtap, as user {}, lacks the group that the session daemon obeys", user),
          fmt::format("usermod --append --groups tracing {}  # then start clrtap from a new login",
                      shell_word(user)));
    }
  }
  return may_open(static_cast<std::uint32_t>(::getpid()), socket);
}

struct Sessions {
  std::optional<std::vector<lttng::control::SessionState>> all;
  std::vector<lttng::control::EventRule> crashing;
};

Sessions ask_for_sessions() {
  Sessions sessions{.all = lttng::control::list_sessions()};
  if (sessions.all) {
    for (const auto& session : *sessions.all) {
      std::ranges::move(lttng::control::rules_enabling(session.name, crashing_tracepoint),
                        std::back_inserter(sessions.crashing));
    }
  }
  return sessions;
}

void check_own_session(const Setup& setup, const Sessions& sessions, Report& report) {
  const std::string prefix = lttng::session_prefix(setup.config.state_dir);
  const auto own = std::ranges::find_if(*sessions.all, [&](const auto& session) {
    return session.active && session.name.starts_with(prefix);
  });
  struct stat state{};
  if (own != sessions.all->end()) {
    report.ok(fmt::format("session {} is active", own->name));
  } else if (::geteuid() != 0 && ::stat(setup.config.state_dir.c_str(), &state) == 0 &&
             state.st_uid != ::geteuid()) {
    report.unchecked("the sessions of other users, clrtap's among them: run this as root");
  } else {
    report.finding("no-session", "clrtap has no active session",
                   "start clrtap, which makes one; if it runs, see journalctl --unit clrtap");
  }
}

/// The fix for a session daemon that does not answer. If it waits for paused apps or for the relay,
/// a restart would not help, because a new one would wait for them too.
std::string cure_for_silence(const Setup& setup) {
  std::string paused;
  for (const std::uint32_t pid : inspect::Procfs{}.pids()) {
    if (const auto one = inspect::sight(pid); one && one->has_lttng && inspect::is_paused(pid)) {
      paused += fmt::format(" {}", pid);
    }
  }
  if (!paused.empty()) {
    return "wait: it gives each paused app 5 s. Or let these pids go on:" + paused;
  }
  if (setup.config.lttng.is_sender() &&
      !lttng::control::is_listening(setup.config.lttng.relay_contact())) {
    return "let this host reach the relay, which the session daemon is waiting for";
  }
  return "systemctl kill --signal=KILL lttng-sessiond && systemctl start lttng-sessiond";
}

void check_sessions(const Setup& setup, Report& report) {
  std::packaged_task question{ask_for_sessions};
  auto answer = question.get_future();
  std::thread{std::move(question)}.detach();  // liblttng-ctl has no timeout.
  if (answer.wait_for(as_duration(patience)) != std::future_status::ready) {
    report.finding("session-daemon-hung",
                   "the session daemon does not answer, so apps that start now are not counted",
                   cure_for_silence(setup));
    return;
  }
  const Sessions sessions = answer.get();
  if (!sessions.all) {
    report.finding("no-session-daemon", "no LTTng session daemon is running",
                   setup.config.lttng.start_daemons ? "clrtap run, which starts its own"
                                                    : "systemctl enable --now lttng-sessiond");
    return;
  }
  report.ok("the session daemon answers");
  check_own_session(setup, sessions, report);
  for (const auto& [session, channel, pattern] : sessions.crashing) {
    report.finding(
        "crashing-tracepoint",
        fmt::format(
            "session {} enables {}, which can crash an app that throws an exception with no "
            "message",
            session, crashing_tracepoint),
        fmt::format("lttng disable-event --userspace --session={} --channel={} {}",
                    shell_word(session), shell_word(channel), shell_word(pattern)));
  }
}

void check_relay(const lttng::Settings& settings, Report& report) {
  const Endpoint address = settings.relay_contact();
  if (lttng::control::is_listening(address)) {
    report.ok("a relay listens at " + address.text());
    return;
  }
  const char* local_fix =
      settings.start_daemons ? "clrtap run, which starts its own" : "systemctl start clrtap";
  report.finding(
      "no-relay", "no relay listens at " + address.text(),
      settings.relay.on_loopback() ? local_fix : "start lttng-relayd there, or set lttng.relay");
}

}  // namespace

void check_lttng(const Setup& setup, Report& report) {
  check_version(report);
  check_relay(setup.config.lttng, report);
  if (check_group(setup, report)) {
    check_sessions(setup, report);
  } else {
    report.unchecked("the session daemon and its sessions: run this as root");
  }
}

}  // namespace clrtap::doctor
