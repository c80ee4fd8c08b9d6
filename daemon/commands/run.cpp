#include <systemd/sd-daemon.h>

#include <csignal>
#include <cstdlib>

#include "base/files.hpp"
#include "base/text.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/service/service.hpp"

namespace clrtap::commands {
namespace {

void notify(const std::string& state) { sd_notify(0, state.c_str()); }

/// Keeps systemd's status line current, and feeds its watchdog from the loop that it is to watch.
void report_to_systemd(EventLoop& loop, const Service& service) {
  if (std::getenv("NOTIFY_SOCKET") == nullptr) {
    return;
  }
  std::uint64_t watchdog_microseconds = 0;
  const Nanos interval = sd_watchdog_enabled(0, &watchdog_microseconds) > 0
                             ? std::min(watchdog_microseconds * microsecond / 3, 2 * second)
                             : 2 * second;
  loop.repeat([&service, interval] {
    notify("WATCHDOG=1\nSTATUS=" + printable(service.status()));
    return interval;
  });
}

void reload(Service& service, const std::filesystem::path& config_file) {
  notify("RELOADING=1");
  try {
    service.reconfigure(config::load(config_file));
    log::info("the config has been reloaded");
  } catch (const std::runtime_error& error) {
    service.health().on_drop(Drop::config_refused, 1);
    log::error("keeping the old config: {}", error.what());
  }
  notify("READY=1");
}

}  // namespace

int run(const std::filesystem::path& config_file) {
  config::Config config = config::load(config_file);
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  // Each process on EventPipe takes three files. LTTng's daemons, which inherit the limit, take
  // several for each CPU and user.
  raise_file_limit(65536);
  log::info("clrtap {} is starting", CLRTAP_VERSION);

  EventLoop loop;
  std::optional<Service> service;
  int stop_signal = 0;
  loop.on_signals({SIGTERM, SIGINT, SIGHUP}, [&](int signal) {
    if (stop_signal == 0 && signal == SIGHUP && service) {
      reload(*service, config_file);
    } else if (stop_signal == 0) {
      stop_signal = signal;
      loop.stop();
    }
  });
  service.emplace(loop, std::move(config));
  report_to_systemd(loop, *service);
  loop.repeat([] {
    log::report_dropped();
    return 5 * second;
  });
  notify("READY=1");
  loop.run();

  notify("STOPPING=1");
  const bool has_failed = stop_signal == 0;
  if (has_failed) {
    log::error("stopping, as clrtap is {}", service->status());
  }
  // After SIGTERM a service manager may start clrtap again, so the session stays. SIGINT comes from
  // a person at a terminal, and removes it.
  service->stop(stop_signal == SIGINT);
  log::report_dropped();
  log::info("stopped");
  // Threads may be stuck for good in liblttng-ctl or in a name lookup, and must not be waited for.
  std::quick_exit(has_failed ? EXIT_FAILURE : EXIT_SUCCESS);
}

}  // namespace clrtap::commands
