#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include <algorithm>
#include <sstream>
#include <thread>

#include "collectors/pipeline.hpp"
#include "doctor/app.hpp"
#include "inspect/naming.hpp"
#include "net/http_client.hpp"
#include "process/process.hpp"

namespace clrtap::doctor {
namespace {

/// The processes that have series in the running daemon.
class Counted {
 public:
  explicit Counted(const net::HttpAccess& daemon) : daemon_{daemon} {}

  /// Whether the daemon exports this process. A process may have just started, so this asks again
  /// for a few seconds, and that time is shared by all the processes.
  bool has(const Sighting& process) {
    struct stat space{};
    if (process.contained) {
      ::stat((proc_folder(process.pid) / "ns/pid").c_str(), &space);
    }
    const clr::ProcessKey key{.pid_namespace = space.st_ino, .pid = process.inner_pid};
    for (; !keys_.contains(key) && attempts_left_ > 0; --attempts_left_) {
      refresh();
      if (!keys_.contains(key)) {
        std::this_thread::sleep_for(as_duration(patience / attempts));
      }
    }
    return keys_.contains(key);
  }
  /// The end of the time that newly started processes are given to appear.
  [[nodiscard]] Nanos deadline() const { return deadline_; }
  /// Whether the daemon has dropped events for processes.limit, as far as has() has seen.
  [[nodiscard]] bool is_at_limit() const { return is_at_limit_; }

 private:
  static constexpr unsigned attempts = 6;

  void refresh() {
    std::istringstream page{net::fetch(daemon_, "/metrics", patience).body};
    for (std::string line; std::getline(page, line);) {
      is_at_limit_ = is_at_limit_ || (line.starts_with(collectors::drops.name) &&
                                      RE2::PartialMatch(line, R"("process_limit"} [1-9])"));
      clr::ProcessKey key;
      // A quote inside a label's value is escaped, so an app's name cannot pass for a label.
      if (line.starts_with(process::process_info.name) && !RE2::PartialMatch(line, "[{,]host=\"") &&
          RE2::PartialMatch(line, R"re([{,]pid="(\d+)")re", &key.pid)) {
        RE2::PartialMatch(line, R"re([{,]pid_ns="(\d+)")re", &key.pid_namespace);
        keys_.insert(key);
      }
    }
  }

  const net::HttpAccess& daemon_;
  std::set<clr::ProcessKey> keys_;
  Nanos deadline_ = monotonic_now() + patience;
  bool is_at_limit_ = false;
  unsigned attempts_left_ = attempts;
};

std::string heading_of(const App& app) {
  const inspect::Description& description = app.description();
  const std::string version = inspect::version_in_path(description.runtime_library);
  return fmt::format("{} (pid {}, user {}{})", inspect::app_of_process(description),
                     app.sighting().pid, inspect::user_name(description.user),
                     version.empty() ? "" : ", .NET " + version);
}

/// Checks that a process's events arrive, once its set-up has been found in order.
void check_arrival(const App& app, const Setup& setup, const lttng::DeliveryReport& delivery,
                   bool is_attached, Counted& counted, Report& report) {
  const std::optional<lttng::AppState> state = delivery.state_of(app.sighting().pid);
  if (state == lttng::AppState::silent) {
    report.finding("not-delivered", "it writes its events, but none reaches clrtap",
                   "fix the host's findings; clrtap keeps trying new sessions");
  } else if (!delivery.is_reading) {
    report.unchecked("whether its events arrive: clrtap is not reading a session");
  } else if (setup.config.lttng.is_sender()) {
    report.unchecked("whether its events arrive: they go to the collector");
  } else if (setup.config.prometheus.sum_by_app && state != lttng::AppState::heard) {
    report.unchecked("whether its events arrive: prometheus.sum_by_app leaves out the pids");
  } else if (setup.config.prometheus.sum_by_app || counted.has(app.sighting())) {
    report.ok("its events arrive");
  } else if (counted.is_at_limit()) {
    report.finding("no-events", "its events are dropped, since processes.limit is reached",
                   "raise processes.limit, and reload clrtap");
  } else if (is_attached) {
    report.finding("no-events", "clrtap has not attached to it",
                   "run clrtap as its user, or as root");
  } else if (app.sighting().bridge_thread != 0) {
    report.ok("it is connected, and has been idle since the session began");
  } else {
    report.finding("no-events",
                   "no event of it has arrived, and it lacks this release's bridge, which could "
                   "say whether it is only idle",
                   "give it some work");
  }
}

void check_process(const App& app, const Setup& setup,
                   const std::optional<lttng::DeliveryReport>& delivery, Counted& counted,
                   Report& report) {
  const std::uint32_t pid = app.sighting().pid;
  if (delivery && delivery->state_of(pid) == lttng::AppState::delays_renewal) {
    report.finding("paused", "it is paused, and a new session that clrtap needs waits for it",
                   fmt::format("kill -CONT {}  # or unpause its container, or end it", pid));
    return;
  }
  if (is_ignored(app.description(), setup.config.processes.rules)) {
    report.ok("a rule in the config ignores it");
    return;
  }
  if (inspect::is_paused(pid)) {
    report.note("it is paused, and so sends nothing");
    return;
  }
  if (!check_bridge(app, report)) {
    return;
  }
  if (!app.is_readable()) {
    report.unchecked("it is another user's: run this as root");
    return;
  }
  // One that clrtap attaches to needs no set-up.
  const inspect::Traits traits = traits_with_user(app.description());
  const bool is_attached =
      app.setting("EnableEventLog").empty() &&
      std::ranges::any_of(setup.config.diagnostics.attach,
                          [&](const inspect::Match& match) { return match.holds_for(traits); });
  if (!is_attached && !(check_environment(app, setup, report) &&
                        check_libraries(app, setup, report) && check_sockets(app, setup, report))) {
    return;
  }
  if (!delivery) {
    report.unchecked("whether its events arrive: clrtap cannot be asked");
  } else if (!delivery->is_reading || check_connection(app, counted.deadline(), report)) {
    check_arrival(app, setup, *delivery, is_attached, counted, report);
  }
}

}  // namespace

void check_processes(const Setup& setup, std::uint32_t pid,
                     const std::optional<lttng::DeliveryReport>& delivery, Report& report) {
  std::vector<Sighting> found = inspect::find_dotnet_processes(true);
  std::erase_if(found, [pid](const Sighting& one) { return pid != 0 && one.pid != pid; });
  if (found.empty() && pid != 0) {
    throw std::runtime_error{fmt::format("no .NET process has the pid {}", pid)};
  }
  if (found.empty()) {
    report.ok("no .NET process is running");
  }
  Counted counted{setup.daemon};
  for (const Sighting& sighting : found) {
    const App app{sighting};
    if (inspect::Procfs{}.usage(app.sighting().pid)) {
      report.begin(heading_of(app));
      check_process(app, setup, delivery, counted, report);
    }
  }
}

}  // namespace clrtap::doctor
