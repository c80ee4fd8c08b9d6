#include "daemon/service/pipeline.hpp"

#include "inspect/census.hpp"

namespace clrtap {
namespace {

/// Further behind than this, a rate would be an old one under a new stamp, so none is given.
constexpr Nanos max_lag_for_rates = 15 * second;

/// Measuring the offset jitters by microseconds. More than this is a step of the wall clock.
constexpr Nanos clock_step = 100 * millisecond;

/// A census reads several files in /proc for each process on the machine.
constexpr Nanos census_interval = 30 * second;

}  // namespace

Pipeline::Pipeline(EventLoop& loop, const config::Config& config, std::function<void()> save)
    : config_{config},
      lookups_{loop, procfs_},
      own_metrics_{config.processes, monotonic_now},
      processes_{config.processes, &lookups_, own_metrics_},
      app_sums_{process::ProcessTable::catalogue()},
      keeper_{
          loop,
          config.lttng,
          config.state_dir,
          processes_,
          own_metrics_,
          {.on_new_session = std::move(save),
           .on_observing = [this](Nanos since) { processes_.host(local).observed_since = since; },
           .on_families = [this](clr::Families fed) { processes_.host(local).recorded = fed; },
           .delivery = {.rules = [this] { return config_.processes.rules; },
                        .is_counted_otherwise =
                            [this](std::uint32_t pid) { return is_on_eventpipe(pid); }}}},
      diagnostics_{loop,
                   {config.diagnostics, config.processes.families, procfs_, processes_,
                    own_metrics_, [this] { return keeper_.is_reading(); }},
                   config.state_dir},
      census_thread_{loop} {
  processes_.add_host({.local = true, .progress = started_, .observed_since = started_});
  processes_.on_expiry = [this](const metrics::Subject& process) {
    if (config_.prometheus.sum_by_app) {
      app_sums_.retire(process, monotonic_now());
    }
  };
}

void Pipeline::start() {
  tend();
  keeper_.start(config_.processes.families);
  if (counts_here()) {
    diagnostics_.start();
  }
}

void Pipeline::reconfigure() {
  keeper_.reconfigure(config_.lttng, config_.processes.families);
  if (counts_here()) {
    diagnostics_.reconfigure();
  }
  if (!config_.prometheus.sum_by_app) {
    app_sums_ = metrics::AppSums{process::ProcessTable::catalogue()};
  }
}

void Pipeline::tend() {
  // Only exported instants use the offset. Holding it steady keeps them from seeming to change.
  Nanos& offset = processes_.host(local).unix_offset;
  const Nanos measured = unix_now() - monotonic_now();
  if (std::min(measured - offset, offset - measured) > clock_step) {
    if (offset != 0) {
      log::info("the wall clock has stepped by {:.1f} s; durations and rates do not depend on it",
                static_cast<double>(static_cast<std::int64_t>(measured - offset)) / second);
    }
    offset = measured;
  }
  processes_.tend();
  if (counts_here() && monotonic_now() >= next_census_ && !census_thread_.busy()) {
    next_census_ = monotonic_now() + census_interval;
    const auto count = std::make_shared<std::size_t>(untraced_);
    census_thread_.run(
        [count, traced = processes_.keys(local), rules = config_.processes.rules] {
          *count = inspect::count_untraced(traced, rules);
        },
        [this, count](const std::string& /*error*/) { untraced_ = *count; });
  }
}

bool Pipeline::is_on_eventpipe(std::uint32_t pid) const {
  const auto key = procfs_.key_of(pid);
  const process::Process* process = key ? processes_.find(*key) : nullptr;
  return process != nullptr && process->is_on_eventpipe();
}

metrics::Snapshot Pipeline::snapshot(collectors::PipelineMetrics::Status status, Nanos window) {
  tend();
  const Nanos now = monotonic_now();
  const process::Host& host = processes_.host(local);
  status.ready = keeper_.is_ready();
  status.lag = elapsed(processes_.exported_until(local), now);
  status.untraced_processes = untraced_;
  status.silent_processes = keeper_.roll().silent_count();
  status.usage = procfs_.own_usage();

  metrics::Snapshot snapshot;
  snapshot.subjects = processes_.subjects([&](const process::Host& of) {
    const Nanos lag = elapsed(of.local ? of.progress : of.progressed_at, now);
    return lag <= max_lag_for_rates + (2 * config_.lttng.live_timer) ? of.latest_window(window)
                                                                     : metrics::Window{};
  });
  for (const metrics::Subject& subject : snapshot.subjects) {
    ++(subject.exited ? status.exited_processes : status.running_processes);
  }
  snapshot.own = own_metrics_.samples(
      status, {metrics::Window::before(now, window, started_), host.unix_offset});
  return snapshot;
}

void Pipeline::sum_by_app(metrics::Snapshot& snapshot) {
  snapshot.subjects = app_sums_.sum(snapshot.subjects, monotonic_now());
}

checkpoint::Sections Pipeline::sections() {
  using checkpoint::section;
  return {section("health", own_metrics_), processes_.section(), section("app_sums", app_sums_),
          section("graphite_slots", graphite_slots_), section("lttng", keeper_)};
}

}  // namespace clrtap
