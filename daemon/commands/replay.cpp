#include "replay/replay.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "base/files.hpp"
#include "base/text.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon_config/config.hpp"
#include "export/graphite/graphite.hpp"
#include "export/prometheus/prometheus.hpp"
#include "metrics/app_sums.hpp"
#include "process/process_table.hpp"
#include "replay/report.hpp"
#include "replay/supervision.hpp"

namespace clrtap::commands {
namespace {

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

replay::Outcome read_recording(const config::Config& config, const std::filesystem::path& trace,
                               bool as_graphite,
                               std::shared_ptr<const recording::ScratchFolder> scratch) {
  StatusLine status;
  exporters::GraphiteSlots slots;
  replay::Options options{.processes = config.processes, .interval = config.graphite.interval};
  options.scratch = std::move(scratch);
  options.on_status = [&](const std::string& line) { status.show(line); };
  if (as_graphite) {
    options.on_flush = [&](const metrics::Snapshot& snapshot, std::uint64_t stamp) {
      status.clear();
      write_output(exporters::graphite_text(snapshot, config.graphite.format, slots, stamp));
    };
  }
  return replay::run(trace, std::move(options));
}

/// The exit status for a replay that another process has done.
int status_of(const replay::Ending& ending) {
  if (ending.interruption != 0) {
    replay::end_by(ending.interruption);
  }
  if (ending.crash != 0) {
    throw std::runtime_error{
        fmt::format("the reader has crashed ({}): the trace is damaged, or memory is short",
                    ::strsignal(ending.crash))};
  }
  return ending.status;
}

}  // namespace

int replay(const std::filesystem::path& config_file, const std::filesystem::path& trace,
           const std::string& format) {
  const config::Config config = config::load(config_file);
  // Every stream is open at once, and a trace has one for each CPU and user.
  raise_file_limit(SIZE_MAX);
  auto scratch = std::make_shared<const recording::ScratchFolder>();
  if (const auto ending = replay::fork_and_supervise()) {
    scratch.reset();  // This removes whatever the child has left.
    return status_of(*ending);
  }
  replay::Outcome outcome = read_recording(config, trace, format == "graphite", std::move(scratch));
  if (format == "report") {
    write_output(replay::report_text(outcome));
  } else if (format == "json") {
    write_output(replay::report_json(outcome));
  } else if (format == "prometheus") {
    auto& subjects = outcome.snapshot.subjects;
    if (config.prometheus.sum_by_app) {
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
