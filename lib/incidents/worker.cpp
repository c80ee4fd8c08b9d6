#include "incidents/worker.hpp"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>
#include <thread>

#include "base/text.hpp"
#include "incidents/command.hpp"
#include "incidents/store.hpp"
#include "incidents/summary.hpp"
#include "incidents/timeline.hpp"
#include "replay/replay.hpp"
#include "replay/report.hpp"

namespace clrtap::incidents {
namespace {

namespace fs = std::filesystem;

constexpr Nanos pin_interval = 100 * millisecond;
constexpr unsigned replay_seconds = 60;

std::string replay_report(const fs::path& trace, const Trigger& trigger) {
  replay::Outcome outcome = replay::run(trace, {});
  if (trigger.process.pid != 0) {
    std::erase_if(outcome.snapshot.subjects, [&](const metrics::Subject& process) {
      return !names_process(trigger.process, process.key);
    });
    for (metrics::Subject& process : outcome.snapshot.subjects) {
      process.app = trigger.app;  // An excerpt lacks the start-up events that name a process.
    }
  }
  return replay::report_text(outcome);
}

/// Replays the trace in a child process, so that the incident is still kept if the replay crashes
/// or hangs.
void write_report(const fs::path& folder, const Trigger& trigger, const std::string& summary) {
  const fs::path file = folder / "report.txt";
  const pid_t replayer = ::fork();
  if (replayer == 0) {
    ::alarm(replay_seconds);
    try {
      replace_file(file, summary + "\n" + replay_report(folder / "trace", trigger));
    } catch (const std::exception&) {
      ::_exit(1);
    }
    ::_exit(0);
  }
  if (int status = 0; replayer < 0 || ::waitpid(replayer, &status, 0) < 0 || status != 0) {
    replace_file(file, summary + "\nThe replay failed; `clrtap replay` on this folder says why.\n");
  }
}

void write_evidence(const fs::path& folder, const Trigger& trigger, const Excerpt& excerpt) {
  const auto activities = activities_in(excerpt, trigger);
  const bool is_of_one = trigger.process.pid != 0 && !activities.empty();
  const std::string summary =
      summary_text(trigger, excerpt, is_of_one ? &activities.begin()->second : nullptr);
  if (excerpt.empty()) {
    replace_file(folder / "report.txt", summary);
    return;
  }
  excerpt.write(folder / "trace");
  replace_file(folder / "timeline.html", timeline_html(trigger, excerpt, activities, summary));
  write_report(folder, trigger, summary);
}

void do_job(const Job& job, Result& result) {
  PinnedRing ring{job};
  if (job.kind == Job::Kind::write) {
    for (ring.pin(); monotonic_now() < job.ready_at; ring.pin()) {
      std::this_thread::sleep_for(as_duration(pin_interval));
    }
  } else if (job.kind == Job::Kind::command) {
    result.error = run_command(job);
  }
  IncidentStore store{job.directory, job.max_count, job.max_size};
  if (job.kind == Job::Kind::write) {
    const Excerpt excerpt{ring.traces(), job};
    result.folder = store.add(
        job.trigger, [&](const fs::path& folder) { write_evidence(folder, job.trigger, excerpt); });
  } else {
    store.enforce_quota();
  }
  result.newest = store.newest();
}

}  // namespace

int run_worker() {
  const std::string input{std::istreambuf_iterator<char>{std::cin}, {}};
  Job job;
  decode(input, job);
  ::umask(077);
  // The daemon also ends a worker that is late, but it may have stopped by then.
  ::alarm(static_cast<unsigned>(job.time_limit() / second));

  Result result;
  try {
    do_job(job, result);
  } catch (const std::exception& error) {
    result.error = printable(error.what());
  }
  return std::cout << encode(result) << std::flush ? 0 : 1;
}

}  // namespace clrtap::incidents
