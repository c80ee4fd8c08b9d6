#pragma once

#include <memory>
#include <vector>

#include "daemon/service/pipeline.hpp"
#include "daemon/service/state_directory.hpp"
#include "daemon/service/web_server.hpp"
#include "incidents/watcher.hpp"
#include "views/site.hpp"

namespace clrtap {

/// The running daemon: the pipeline, its exporters and its checkpoint.
///
/// A checkpoint is written before any value leaves, so no restart can make an exported counter
/// fall. The service stops the loop if its state folder is lost for good.
class Service {
 public:
  /// Throws std::runtime_error if the state folder or the port is in use.
  Service(EventLoop& loop, config::Config config);

  /// Keeps the old config, and throws std::runtime_error, if the new one cannot be used.
  void reconfigure(config::Config config);
  /// See sources::Source::stop. Takes under five seconds.
  void stop(bool for_good);

  Health& health() { return pipeline_->health(); }
  /// "ready", or "not ready: " and the reason.
  [[nodiscard]] std::string status() const;

 private:
  checkpoint::Sections sections();
  void restore();
  /// Puts back whatever has been removed from the state folder, or the folder itself.
  void tend_state_directory();
  void save();
  /// The time from which each session's ring must be kept: a restart needs the events since the
  /// last checkpoint, and an incident needs its look-back. See RingTrimmer::Needs.
  lttng::SessionTimes needed_of_rings(bool is_short);
  /// Rates cover `window`, or the configured one if that is shorter.
  metrics::Snapshot snapshot(Nanos window = never);
  net::HttpResponse respond(std::string_view target);

  EventLoop& loop_;
  config::Config config_;
  StateDirectory state_directory_;
  std::string boot_id_ = inspect::boot_id();
  std::unique_ptr<Pipeline> pipeline_;
  std::optional<incidents::Watcher> incidents_;
  exporters::Exporters exporters_;
  views::Site site_;
  std::optional<WebServer> web_;
  Nanos last_save_ = 0;
  lttng::SessionTimes saved_until_;  // What counted_until() was for the latest checkpoint.
  std::optional<lttng::RingTrimmer> trimmer_;
};

}  // namespace clrtap
