#include "daemon/service/pipeline.hpp"

#include "inspect/census.hpp"
#include "sources/eventpipe/source.hpp"
#include "sources/lttng/relay/relay_folders.hpp"

namespace clrtap {
namespace {

/// When a source lags by more than this, rates are omitted: they would be old values under a new
/// timestamp.
constexpr Nanos max_lag_for_rates = 15 * second;

/// Measuring the offset jitters by microseconds. More than this is a step of the wall clock.
constexpr Nanos clock_step = 100 * millisecond;

/// A census reads several files in /proc for each process on the machine.
constexpr Nanos census_interval = 30 * second;

}  // namespace

Pipeline::Pipeline(EventLoop& loop, const config::Config& config, Hooks hooks)
    : config_{config},
      lookups_{loop, procfs_},
      own_metrics_{config.processes, monotonic_now},
      processes_{config.processes, &lookups_, own_metrics_},
      census_thread_{loop} {
  processes_.add_host({.local = true, .progress = started_, .observed_since = started_});
  add_sources(loop, std::move(hooks));
}

void Pipeline::add_sources(EventLoop& loop, Hooks hooks) {
  const process::Settings& counting = config_.processes;
  lttng_ = std::make_shared<lttng::LocalSource>(
      loop,
      lttng::LocalSource::Context{
          config_.lttng, counting.families, counting.rules, processes_, own_metrics_,
          std::move(hooks.save),
          [this] { return counts_here() && !config_.diagnostics.attach.empty(); }},
      config_.state_dir);
  central_ =
      std::make_shared<central::Reader>(loop, config_.central, config_.lttng, counting.keep_silent,
                                        lttng::local_session_prefix(config_.state_dir), processes_,
                                        own_metrics_, std::move(hooks.relay_space));
  sources_ = {lttng_, central_};
  if (counts_here()) {
    sources_.push_back(
        eventpipe::make_source(loop,
                               {config_.diagnostics, counting.families, procfs_, processes_,
                                own_metrics_, [this] { return lttng_->is_down(); }},
                               config_.state_dir));
  }
}

void Pipeline::start() {
  tend();
  std::ranges::for_each(sources_, &sources::Source::start);
}

void Pipeline::stop(bool for_good) {
  std::ranges::for_each(sources_, [for_good](const auto& source) { source->stop(for_good); });
}

sources::Source::Status Pipeline::status() const {
  sources::Source::Status all;
  for (const auto& source : sources_) {
    const auto [problem, progress] = source->status();
    all = {all.problem.empty() ? problem : all.problem, std::min(all.progress, progress)};
  }
  return all;
}

lttng::SessionTimes Pipeline::counted_until() const {
  lttng::SessionTimes times = central_->counted_until();
  if (const lttng::SessionReader* session = lttng_->live_session().session()) {
    times[session->name()] = session->counted_until();
  }
  return times;
}

void Pipeline::reconfigure() { std::ranges::for_each(sources_, &sources::Source::reconfigure); }

void Pipeline::tend() {
  // Only exported instants use the offset. Holding it steady keeps them from seeming to change.
  Nanos& offset = processes_.host(clr::local_host).unix_offset;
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
        [count, traced = processes_.keys(clr::local_host), rules = config_.processes.rules] {
          *count = inspect::count_untraced(traced, rules);
        },
        [this, count](const std::string& /*error*/) { untraced_ = *count; });
  }
}

metrics::Snapshot Pipeline::snapshot(Nanos window) {
  tend();
  const Nanos now = monotonic_now();
  const process::Host& host = processes_.host(clr::local_host);
  const auto [problem, progress] = this->status();
  collectors::PipelineMetrics::Status status;
  status.ready = problem.empty();
  status.lag = elapsed(processes_.exported_until(clr::local_host, progress), now);
  status.untraced_processes = untraced_;
  status.silent_processes = live_session().roll().silent_count();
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
  for (const auto& source : sources_) {
    source->add_samples(snapshot.own);
  }
  return snapshot;
}

checkpoint::Sections Pipeline::sections() {
  using checkpoint::section;
  checkpoint::Sections all{section("health", own_metrics_), processes_.section()};
  for (const auto& source : sources_) {
    if (auto own = source->section()) {
      all.push_back(std::move(*own));
    }
  }
  return all;
}

}  // namespace clrtap
