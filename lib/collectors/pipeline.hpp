#pragma once

#include "base/health.hpp"
#include "collectors/usage.hpp"

namespace clrtap::collectors {

/// clrtap's own metrics. Every series is always present.
class PipelineMetrics final : public metrics::MetricSet, public Health {
 public:
  /// What is polled for each export.
  struct Status {
    bool ready = false;
    Nanos lag = 0;
    std::uint64_t running_processes = 0;
    std::uint64_t exited_processes = 0;
    std::uint64_t untraced_processes = 0;
    std::uint64_t silent_processes = 0;
    std::uint64_t graphite_queue_points = 0;
    std::uint64_t graphite_queue_bytes = 0;
    inspect::Usage usage;
  };

  /// `clock` gives the monotonic time.
  PipelineMetrics(const metrics::Settings& settings, std::function<Nanos()> clock);

  void on_read(std::uint64_t events, std::uint64_t bytes) override;
  void on_lost(std::uint64_t events, std::uint64_t packets) override;
  void on_gap(Gap reason) override;
  void on_drop(Drop reason, std::uint64_t count) override;
  void on_graphite_write(std::uint64_t points) override;
  void on_graphite_error() override;

  std::vector<metrics::Sample> samples(const Status& status, const metrics::Reading& reading);
  void persist(Archive& archive);

  static std::vector<const Metric*> all_declarations();

 private:
  std::function<Nanos()> clock_;
  Gauges ready_;
  Gauges lag_;
  Counters events_;
  Counters bytes_;
  Gauges processes_;
  Gauges untraced_;
  Gauges silent_;
  Counters gaps_;
  Counters events_lost_;
  Counters packets_lost_;
  Counters drops_;
  Gauges graphite_points_;
  Gauges graphite_bytes_;
  Counters graphite_written_;
  Counters graphite_errors_;
  Counters cpu_time_;
  Gauges resident_;
  Gauges start_time_;
};

}  // namespace clrtap::collectors
