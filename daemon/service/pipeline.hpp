#pragma once

#include <functional>

#include "collectors/pipeline.hpp"
#include "daemon_config/config.hpp"
#include "process/process_table.hpp"
#include "sources/central/reader.hpp"
#include "sources/lttng/local_source.hpp"

namespace clrtap {

/// The sources and all that has been counted: the part of the daemon that a checkpoint holds.
class Pipeline {
 public:
  struct Hooks {
    /// Writes a checkpoint.
    std::function<void()> save;
    /// The room that the relay's rings have.
    std::function<std::optional<lttng::Space>()> relay_space;
  };

  /// `config` must outlive the pipeline, which reads it again in open_ports() and reconfigure().
  Pipeline(EventLoop& loop, const config::Config& config, Hooks hooks);

  // These call every source. See sources::Source.
  void open_ports() { std::ranges::for_each(sources_, &sources::Source::open_ports); }
  void start();
  void reconfigure();
  void restore_state_files() {
    std::ranges::for_each(sources_, &sources::Source::restore_state_files);
  }
  void stop(bool for_good);
  /// The first problem that any source has, and the least progress.
  [[nodiscard]] sources::Source::Status status() const;

  /// Follows the processes in /proc. Call it every few seconds.
  void tend();
  /// For each LTTng session that is read here, the time before which every event has been counted.
  [[nodiscard]] lttng::SessionTimes counted_until() const;

  metrics::Snapshot snapshot(Nanos window);

  [[nodiscard]] const inspect::Procfs& procfs() const { return procfs_; }
  collectors::PipelineMetrics& health() { return own_metrics_; }
  process::ProcessTable& processes() { return processes_; }
  lttng::LiveSession& live_session() { return lttng_->live_session(); }
  checkpoint::Sections sections();

 private:
  /// False on a sender, which does not know which processes its central collector counts, and so
  /// reports none itself.
  [[nodiscard]] bool counts_here() const { return !config_.lttng.is_sender(); }
  void add_sources(EventLoop& loop, Hooks hooks);

  const config::Config& config_;
  inspect::Procfs procfs_;
  inspect::Lookups lookups_;
  collectors::PipelineMetrics own_metrics_;
  process::ProcessTable processes_;
  std::vector<std::shared_ptr<sources::Source>> sources_;
  // These two are in the list too. They share the relay, whose rings the service trims.
  std::shared_ptr<lttng::LocalSource> lttng_;
  std::shared_ptr<central::Reader> central_;
  WorkerThread census_thread_;
  Nanos started_ = monotonic_now();
  Nanos next_census_ = started_ + (11 * second);  // The running apps need time to be heard from.
  std::size_t untraced_ = 0;
};

}  // namespace clrtap
