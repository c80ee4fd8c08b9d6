#pragma once

#include "process/coverage.hpp"
#include "process/identity.hpp"
#include "process/presence.hpp"

namespace clrtap::process {

extern const metrics::Metric partly_instrumented;
extern const metrics::Metric process_info;

/// One process, from start to exit. It passes each event to its identity, coverage and collectors,
/// and reports their state as a Subject.
class Process {
 public:
  Process(const collectors::Settings& settings, std::uint64_t number, clr::ProcessKey process_key)
      : id{number}, key{process_key}, metrics_{settings} {}

  std::uint64_t id;
  clr::ProcessKey key;
  Presence presence;
  Identity identity;
  Coverage coverage;

  /// Notes that the process was running at `origin.time`.
  void on_sighting(const clr::Origin& origin);
  void on_event(const clr::Event& event);
  /// Takes the usage read from /proc, which is nullopt if the process is not there.
  void on_usage(const std::optional<inspect::Usage>& usage, Nanos now) {
    metrics_.on_usage(usage, now);
  }
  collectors::PauseCollector& pauses() { return metrics_.pauses(); }

  /// `host` comes from Coverage::view_of(). `own_namespace` is the pid namespace that needs no
  /// label.
  metrics::Subject subject(const Host& host, metrics::Window window, std::uint64_t own_namespace,
                           Nanos now);
  void persist(Archive& archive);

  /// The metrics that describe a process, and that cannot be turned off.
  static std::vector<const metrics::Metric*> declarations();

 private:
  collectors::ProcessMetrics metrics_;
};

}  // namespace clrtap::process
