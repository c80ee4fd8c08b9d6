#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/checkpoint.hpp"
#include "base/time.hpp"
#include "metrics/snapshot.hpp"

namespace clrtap::sources {

/// One of the daemon's ways to get events. It delivers them to a Sink, and holds references to its
/// settings. Every method is called on the event loop.
class Source {
 public:
  struct Status {
    /// Why the daemon is not ready. Empty if this source works, or if the host does not rely on it.
    std::string problem;
    /// This source has delivered every event of this host before then. `never` if the host does not
    /// rely on it.
    Nanos progress = never;
  };

  virtual ~Source() = default;

  /// Listens where the settings say, or throws std::runtime_error. It is called before start() and
  /// reconfigure(), so that new settings can be refused before any source has acted on them.
  virtual void open_ports() {}
  /// Called once, after the checkpoint has been read.
  virtual void start() { reconfigure(); }
  /// The settings have changed.
  virtual void reconfigure() = 0;
  /// Puts back its files and sockets that have been removed from the state folder.
  virtual void restore_state_files() {}
  /// Unless this is `for_good`, what records events is left running for the next daemon.
  virtual void stop(bool /*for_good*/) {}

  [[nodiscard]] virtual Status status() const { return {}; }
  /// Adds the metrics about its own health.
  virtual void add_samples(std::vector<metrics::Sample>& /*samples*/) const {}
  virtual std::optional<checkpoint::Section> section() { return std::nullopt; }
};

}  // namespace clrtap::sources
