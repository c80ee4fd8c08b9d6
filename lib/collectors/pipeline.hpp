#pragma once

#include "base/health.hpp"
#include "collectors/usage.hpp"

namespace clrtap::collectors {

inline constexpr std::array by_version{Label{"version"}};
inline constexpr Metric build_info{.name = "clrtap_build_info",
                                   .kind = Kind::info,
                                   .help = "The version of clrtap.",
                                   .labels = by_version};

inline constexpr Metric ready{.name = "clrtap_ready",
                              .graphite = "ready",
                              .kind = Kind::gauge,
                              .help = "1 if an app started now would be seen in full, else 0."};

inline constexpr Metric lag{
    .name = "clrtap_lag_seconds",
    .graphite = "lag_seconds",
    .kind = Kind::gauge,
    .help = "Time since the moment up to which every event has been counted.",
    .unit = Unit::nanoseconds};

inline constexpr Metric events_read{
    .name = "clrtap_events_total", .graphite = "events", .help = "Trace events read."};

inline constexpr Metric bytes_read{.name = "clrtap_read_bytes_total",
                                   .graphite = "read_bytes",
                                   .help = "Bytes of trace data read."};

inline constexpr auto process_states = label_values("running", "exited");
inline constexpr std::array by_state{Label{"state", process_states}};
inline constexpr Metric processes{
    .name = "clrtap_processes",
    .graphite = "processes",
    .kind = Kind::gauge,
    .help = "Processes with series. Exited ones stay for a few minutes.",
    .labels = by_state};

inline constexpr Metric untraced_processes{
    .name = "clrtap_untraced_processes",
    .graphite = "untraced_processes",
    .kind = Kind::gauge,
    .help = "Running .NET processes that have sent nothing. `clrtap doctor` says why."};

inline constexpr Metric silent_processes{
    .name = "clrtap_silent_processes",
    .graphite = "silent_processes",
    .kind = Kind::gauge,
    .help = "Processes that are set up, but whose events cannot arrive. `clrtap doctor` says why."};

inline constexpr std::array by_gap{Label{"reason", gap_names}};
inline constexpr Metric data_gaps{.name = "clrtap_data_gaps_total",
                                  .graphite = "data_gaps",
                                  .help = "Times that events were, or may have been, lost.",
                                  .labels = by_gap};

inline constexpr Metric events_lost{
    .name = "clrtap_lost_events_total",
    .graphite = "lost_events",
    .help = "Events that LTTng or an app discarded for lack of room."};

inline constexpr Metric packets_lost{
    .name = "clrtap_lost_packets_total",
    .graphite = "lost_packets",
    .help = "Packets that the relay overwrote unread. How many events they held is unknown."};

inline constexpr std::array by_drop{Label{"reason", drop_names}};
inline constexpr Metric drops{
    .name = "clrtap_dropped_total",
    .graphite = "dropped",
    .help = "Events, points, connections, checkpoints and reloads that clrtap gave up.",
    .labels = by_drop};

inline constexpr Metric own_cpu_time{.name = "process_cpu_seconds_total",
                                     .graphite = "cpu_seconds",
                                     .help = "CPU time that clrtap has used.",
                                     .unit = Unit::nanoseconds};

inline constexpr Metric own_memory{.name = "process_resident_memory_bytes",
                                   .graphite = "resident_memory_bytes",
                                   .kind = Kind::gauge,
                                   .help = "Resident memory of clrtap."};

inline constexpr Metric own_start{.name = "process_start_time_seconds",
                                  .graphite = "start_time",
                                  .kind = Kind::gauge,
                                  .help = "Unix time at which clrtap started.",
                                  .unit = Unit::instant};

/// clrtap's own metrics. Every series is always present. Other modules, such as exporters, add
/// their instruments to this set.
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
    inspect::Usage usage;
  };

  /// `clock` gives the monotonic time.
  PipelineMetrics(const metrics::Settings& settings, std::function<Nanos()> clock)
      : MetricSet{settings}, clock_{std::move(clock)} {}

  void on_read(std::uint64_t events, std::uint64_t bytes) override;
  void on_lost(std::uint64_t events, std::uint64_t packets) override;
  void on_gap(Gap reason) override;
  void on_drop(Drop reason, std::uint64_t count) override;

  std::vector<metrics::Sample> samples(const Status& status, const metrics::Reading& reading);
  void persist(Archive& archive);

 private:
  std::function<Nanos()> clock_;
  Gauges ready_{*this, ready};
  Gauges lag_{*this, lag};
  Counters events_{*this, events_read};
  Counters bytes_{*this, bytes_read};
  Gauges processes_{*this, processes};
  Gauges untraced_{*this, untraced_processes};
  Gauges silent_{*this, silent_processes};
  Counters gaps_{*this, data_gaps};
  Counters events_lost_{*this, events_lost};
  Counters packets_lost_{*this, packets_lost};
  Counters drops_{*this, drops};
  Counters cpu_time_{*this, own_cpu_time};
  Gauges resident_{*this, own_memory};
  Gauges start_time_{*this, own_start};
};

}  // namespace clrtap::collectors
