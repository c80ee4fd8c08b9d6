#pragma once

#include <functional>

#include "collectors/pipeline.hpp"
#include "daemon_config/config.hpp"
#include "export/graphite/graphite_slots.hpp"
#include "metrics/app_sums.hpp"
#include "sources/eventpipe/source.hpp"
#include "sources/lttng/live_session.hpp"

namespace clrtap {

/// The sources and all that has been counted: the part of the daemon that a checkpoint holds.
class Pipeline {
 public:
  /// `config` must outlive it, and is read again after reconfigure(). `save` writes a checkpoint.
  Pipeline(EventLoop& loop, const config::Config& config, std::function<void()> save);

  void start();
  void reconfigure();
  /// Follows the processes in /proc. Call it every few seconds.
  void tend();
  /// Puts back the sources' files and sockets that have been removed from the state folder.
  void restore_state_files() {
    keeper_.restore_state_files();
    diagnostics_.restore_socket();
  }

  /// Each process on its own. `status` need only have the exporters' part.
  metrics::Snapshot snapshot(collectors::PipelineMetrics::Status status, Nanos window);
  /// Replaces the processes with their apps' sums.
  void sum_by_app(metrics::Snapshot& snapshot);

  [[nodiscard]] const inspect::Procfs& procfs() const { return procfs_; }
  Health& health() { return own_metrics_; }
  process::ProcessTable& processes() { return processes_; }
  lttng::LiveSession& keeper() { return keeper_; }
  exporters::GraphiteSlots& graphite_slots() { return graphite_slots_; }
  checkpoint::Sections sections();

 private:
  static constexpr clr::HostId local = 0;

  /// A sender does not know which processes its collector counts, so it adds nothing of its own.
  [[nodiscard]] bool counts_here() const { return !config_.lttng.is_sender(); }
  [[nodiscard]] bool is_on_eventpipe(std::uint32_t pid) const;

  const config::Config& config_;
  inspect::Procfs procfs_;
  inspect::Lookups lookups_;
  collectors::PipelineMetrics own_metrics_;
  process::ProcessTable processes_;
  metrics::AppSums app_sums_;
  exporters::GraphiteSlots graphite_slots_;
  lttng::LiveSession keeper_;
  eventpipe::Source diagnostics_;
  WorkerThread census_thread_;
  Nanos started_ = monotonic_now();
  Nanos next_census_ = started_ + (11 * second);  // The running apps need time to be heard from.
  std::size_t untraced_ = 0;
};

}  // namespace clrtap
