#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <future>
#include <thread>

#include "config/config.hpp"
#include "daemon/commands.hpp"
#include "export/prometheus.hpp"
#include "metrics/app_sums.hpp"
#include "recording/recording.hpp"
#include "recording/report.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace clrtap::commands {
namespace {

/// Holds back the signals that end the program, so that scratch folders are removed first. If that
/// takes long, as when the output's reader has stalled, the signal is let through.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    ::sigemptyset(&held);
    for (const int signal : endings) {
      ::sigaddset(&held, signal);
    }
    ::pthread_sigmask(SIG_BLOCK, &held, &previous_);
    watcher_ = std::thread{[this, done = done_.get_future()] {
      for (bool was_pending = false; done.wait_for(patience) == std::future_status::timeout;) {
        if (std::exchange(was_pending, is_pending())) {
          release();
        }
      }
    }};
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    done_.set_value();
    watcher_.join();
    release();
  }

  static bool is_pending() {
    sigset_t pending;
    ::sigpending(&pending);
    return std::ranges::any_of(endings, [&](int signal) {
      struct sigaction action{};  // One that is ignored, as under nohup, is pending too.
      return ::sigismember(&pending, signal) == 1 && ::sigaction(signal, nullptr, &action) == 0 &&
             action.sa_handler != SIG_IGN;
    });
  }

 private:
  static constexpr std::array endings{SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  static constexpr std::chrono::seconds patience{1};

  void release() const { ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

  sigset_t previous_{};
  std::promise<void> done_;
  std::thread watcher_;
};

/// One line on standard error that is rewritten in place, if that is a terminal.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  void show(const std::string& line) {
    if (is_terminal_ && monotonic_now() >= due_) {
      due_ = monotonic_now() + (100 * millisecond);
      is_shown_ = true;
      fmt::print(stderr, "\r{:.79}\033[K", printable(line));
    }
  }

  void clear() {
    if (std::exchange(is_shown_, false)) {
      std::ignore = std::fputs("\r\033[K", stderr);
    }
  }

 private:
  bool is_terminal_ = ::isatty(STDERR_FILENO) == 1;
  bool is_shown_ = false;
  Nanos due_ = 0;
};

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw_errno("cannot write the output");
  }
}

/// Every stream is open at once, and a trace has one for each CPU and user.
void allow_many_files() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

recording::Outcome read_recording(const config::Config& config, const std::filesystem::path& trace,
                                  bool as_graphite) {
  const HeldSignals held;
  StatusLine status;
  exporters::GraphiteSlots slots;
  recording::Options options{.processes = config.processes, .interval = config.graphite.interval};
  options.on_status = [&](const std::string& line) {
    if (HeldSignals::is_pending()) {
      throw std::runtime_error{"interrupted"};
    }
    status.show(line);
  };
  if (as_graphite) {
    options.on_flush = [&](const metrics::Snapshot& snapshot, std::uint64_t stamp) {
      status.clear();
      write_output(exporters::graphite_text(snapshot, config.graphite.format, slots, stamp));
    };
  }
  return recording::replay(trace, std::move(options));
}

}  // namespace

int replay(const std::filesystem::path& config_file, const std::filesystem::path& trace,
           const std::string& format) {
  const config::Config config = config::load(config_file);
  allow_many_files();
  recording::Outcome outcome = read_recording(config, trace, format == "graphite");
  if (format == "report") {
    write_output(recording::report_text(outcome));
  } else if (format == "json") {
    write_output(recording::report_json(outcome));
  } else if (format == "prometheus") {
    auto& subjects = outcome.snapshot.subjects;
    if (config.sum_by_app) {
      subjects = metrics::AppSums{process::ProcessTable::catalogue()}.sum(subjects, 0);
    }
    write_output(exporters::prometheus_text(outcome.snapshot));
  }
  for (const std::string& warning : outcome.warnings) {
    fmt::print(stderr, "clrtap: warning: {}\n", warning);
  }
  return outcome.complete ? 0 : 1;
}

}  // namespace clrtap::commands
