#pragma once

#include <memory>
#include <vector>

#include "daemon/service/pipeline.hpp"
#include "daemon/service/state_directory.hpp"
#include "daemon/service/web_server.hpp"
#include "export/graphite/graphite_sender.hpp"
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
  /// One line on how it is doing.
  [[nodiscard]] std::string status() const;

 private:
  struct Carbon {
    Endpoint address;
    std::unique_ptr<exporters::GraphiteSender> sender;
  };

  checkpoint::Sections sections();
  void restore();
  /// Puts back whatever has been removed from the state folder, or the folder itself.
  void tend_state_directory();
  void save();
  /// See RingTrimmer::Needs. A restart needs what the checkpoint lacks, and an incident its span.
  lttng::SessionTimes needed_of_rings(bool is_short);
  /// Rates cover `window`, or the configured one if that is shorter.
  metrics::Snapshot snapshot(Nanos window = never);
  net::HttpResponse respond(std::string_view target);
  /// Gives each configured address a sender. An address that stays keeps its queue.
  void connect_graphite();
  Nanos flush_when_due();
  void flush_graphite(Nanos stamp);

  EventLoop& loop_;
  config::Config config_;
  StateDirectory state_directory_;
  std::string boot_id_ = inspect::boot_id();
  std::unique_ptr<Pipeline> pipeline_;
  std::optional<incidents::Watcher> incidents_;
  views::Site site_;
  std::optional<WebServer> web_;
  std::vector<Carbon> carbons_;
  Nanos last_stamp_ = 0;
  Nanos last_save_ = 0;
  lttng::SessionTimes saved_until_;  // What counted_until() was for the latest checkpoint.
  std::optional<lttng::RingTrimmer> trimmer_;
};

}  // namespace clrtap
