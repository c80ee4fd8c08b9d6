#pragma once

#include <memory>
#include <optional>

#include "base/checkpoint.hpp"
#include "metrics/metric_set.hpp"
#include "net/http_server.hpp"

namespace clrtap::exporters {

/// What the daemon gives each exporter.
struct Context {
  EventLoop& loop;
  Health& health;
  /// clrtap's own metrics. An exporter adds its instruments to this set, which then exports them
  /// and keeps them in the checkpoint.
  metrics::MetricSet& own_metrics;
  /// Every metric that a process can have.
  std::vector<const metrics::Metric*> catalogue;
  std::function<metrics::Snapshot()> snapshot;
  /// Writes a checkpoint. Call it after taking a snapshot and before any of its values leaves, so
  /// that no restart can make an exported counter fall.
  std::function<void()> save;
};

/// Takes snapshots to one kind of backend, by pushing them or by answering requests.
///
/// Each exporter has a struct of settings, with two functions beside it: `keys(settings)` and
/// `make_exporter(settings, context)`. The struct is listed in daemon_config/config.hpp.
class Exporter {
 public:
  virtual ~Exporter() = default;

  /// Called once, after the checkpoint has been restored. No I/O may begin before that.
  virtual void start() {}
  /// Called when the settings, which the exporter holds by reference, have changed.
  virtual void reconfigure() {}
  /// Nothing if the exporter does not serve this path.
  virtual std::optional<net::HttpResponse> respond(std::string_view /*path*/) {
    return std::nullopt;
  }
  /// The final values of a process that will be in no later snapshot.
  virtual void on_expiry(const metrics::Subject& /*process*/) {}
  /// Called before each snapshot, to set the exporter's own gauges.
  virtual void update_gauges() {}
  /// Starts sending the last values. The daemon then waits briefly for is_idle().
  virtual void stop() {}
  [[nodiscard]] virtual bool is_idle() const { return true; }
  /// The state that must survive a restart.
  virtual checkpoint::Section section() = 0;
};

using Exporters = std::vector<std::unique_ptr<Exporter>>;

}  // namespace clrtap::exporters
