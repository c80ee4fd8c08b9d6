#include "collectors/pipeline.hpp"

#include "base/archive.hpp"

namespace clrtap::collectors {
namespace {

constexpr std::array by_version{Label{"version"}};
constexpr Metric build_info{.name = "clrtap_build_info",
                            .kind = Kind::info,
                            .help = "The version of clrtap.",
                            .labels = by_version};

constexpr Metric ready{.name = "clrtap_ready",
                       .graphite = "ready",
                       .kind = Kind::gauge,
                       .help = "1 if an app started now would be seen in full, else 0."};

constexpr Metric lag{.name = "clrtap_lag_seconds",
                     .graphite = "lag_seconds",
                     .kind = Kind::gauge,
                     .help = "Time since the moment up to which every event has been counted.",
                     .unit = Unit::nanoseconds};

constexpr Metric events_read{
    .name = "clrtap_events_total", .graphite = "events", .help = "Trace events read."};

constexpr Metric bytes_read{.name = "clrtap_read_bytes_total",
                            .graphite = "read_bytes",
                            .help = "Bytes of trace data read."};

constexpr auto process_states = label_values("running", "exited");
constexpr std::array by_state{Label{"state", process_states}};
constexpr Metric processes{.name = "clrtap_processes",
                           .graphite = "processes",
                           .kind = Kind::gauge,
                           .help = "Processes with series. Exited ones stay for a few minutes.",
                           .labels = by_state};

constexpr Metric untraced_processes{
    .name = "clrtap_untraced_processes",
    .graphite = "untraced_processes",
    .kind = Kind::gauge,
    .help = "Running .NET processes that have sent nothing. `clrtap doctor` says why."};

constexpr Metric silent_processes{
    .name = "clrtap_silent_processes",
    .graphite = "silent_processes",
    .kind = Kind::gauge,
    .help = "Processes that are set up, but whose events cannot arrive. `clrtap doctor` says why."};

constexpr std::array by_gap{Label{"reason", gap_names}};
constexpr Metric data_gaps{.name = "clrtap_data_gaps_total",
                           .graphite = "data_gaps",
                           .help = "Times that events were, or may have been, lost.",
                           .labels = by_gap};

constexpr Metric events_lost{.name = "clrtap_lost_events_total",
                             .graphite = "lost_events",
                             .help = "Events that LTTng or an app discarded for lack of room."};

constexpr Metric packets_lost{
    .name = "clrtap_lost_packets_total",
    .graphite = "lost_packets",
    .help = "Packets that the relay overwrote unread. How many events they held is unknown."};

constexpr std::array by_drop{Label{"reason", drop_names}};
constexpr Metric drops{
    .name = "clrtap_dropped_total",
    .graphite = "dropped",
    .help = "Events, points, connections, checkpoints and reloads that clrtap gave up.",
    .labels = by_drop};

constexpr Metric graphite_points{.name = "clrtap_graphite_queue_points",
                                 .graphite = "graphite.queue_points",
                                 .kind = Kind::gauge,
                                 .help = "Points waiting to be written to carbon."};

constexpr Metric graphite_bytes{.name = "clrtap_graphite_queue_bytes",
                                .graphite = "graphite.queue_bytes",
                                .kind = Kind::gauge,
                                .help = "Size of the points that carbon has not yet confirmed."};

constexpr Metric graphite_written{.name = "clrtap_graphite_written_points_total",
                                  .graphite = "graphite.written_points",
                                  .help = "Points written to carbon, repeats included."};

constexpr Metric graphite_errors{.name = "clrtap_graphite_errors_total",
                                 .graphite = "graphite.errors",
                                 .help = "Connections to carbon that failed."};

constexpr Metric own_cpu_time{.name = "process_cpu_seconds_total",
                              .graphite = "cpu_seconds",
                              .help = "CPU time that clrtap has used.",
                              .unit = Unit::nanoseconds};

constexpr Metric own_memory{.name = "process_resident_memory_bytes",
                            .graphite = "resident_memory_bytes",
                            .kind = Kind::gauge,
                            .help = "Resident memory of clrtap."};

constexpr Metric own_start{.name = "process_start_time_seconds",
                           .graphite = "start_time",
                           .kind = Kind::gauge,
                           .help = "Unix time at which clrtap started.",
                           .unit = Unit::instant};

}  // namespace

PipelineMetrics::PipelineMetrics(const metrics::Settings& settings, std::function<Nanos()> clock)
    : MetricSet{settings},
      clock_{std::move(clock)},
      ready_{*this, ready},
      lag_{*this, lag},
      events_{*this, events_read},
      bytes_{*this, bytes_read},
      processes_{*this, processes},
      untraced_{*this, untraced_processes},
      silent_{*this, silent_processes},
      gaps_{*this, data_gaps},
      events_lost_{*this, events_lost},
      packets_lost_{*this, packets_lost},
      drops_{*this, drops},
      graphite_points_{*this, graphite_points},
      graphite_bytes_{*this, graphite_bytes},
      graphite_written_{*this, graphite_written},
      graphite_errors_{*this, graphite_errors},
      cpu_time_{*this, own_cpu_time},
      resident_{*this, own_memory},
      start_time_{*this, own_start} {}

void PipelineMetrics::on_read(std::uint64_t events, std::uint64_t bytes) {
  const Nanos now = clock_();
  events_.add(now, events);
  bytes_.add(now, bytes);
}

void PipelineMetrics::on_lost(std::uint64_t events, std::uint64_t packets) {
  events_lost_.add(clock_(), events);
  packets_lost_.add(clock_(), packets);
}

void PipelineMetrics::on_gap(Gap reason) {
  gaps_.add(clock_(), 1, {static_cast<std::uint32_t>(reason)});
}

void PipelineMetrics::on_drop(Drop reason, std::uint64_t count) {
  drops_.add(clock_(), count, {static_cast<std::uint32_t>(reason)});
}

void PipelineMetrics::on_graphite_write(std::uint64_t points) {
  graphite_written_.add(clock_(), points);
}

void PipelineMetrics::on_graphite_error() { graphite_errors_.add(clock_()); }

std::vector<metrics::Sample> PipelineMetrics::samples(const Status& status,
                                                      const metrics::Reading& reading) {
  for (Counters* counter :
       {&events_, &bytes_, &events_lost_, &packets_lost_, &graphite_written_, &graphite_errors_}) {
    counter->start();
  }
  gaps_.start_each(gap_names.size());
  drops_.start_each(drop_names.size());

  const Nanos now = clock_();
  ready_.set(now, status.ready ? 1 : 0);
  lag_.set(now, status.lag);
  processes_.set(now, status.running_processes, {0});
  processes_.set(now, status.exited_processes, {1});
  untraced_.set(now, status.untraced_processes);
  silent_.set(now, status.silent_processes);
  graphite_points_.set(now, status.graphite_queue_points);
  graphite_bytes_.set(now, status.graphite_queue_bytes);
  cpu_time_.raise_to(now, status.usage.user_time + status.usage.system_time);
  resident_.set(now, status.usage.resident_bytes);
  start_time_.set(now, status.usage.started);

  std::vector<metrics::Sample> samples{
      {.metric = &build_info, .labels = {CLRTAP_VERSION}, .value = 1}};
  read(reading, samples);
  return samples;
}

void PipelineMetrics::persist(Archive& archive) {
  persist_series(archive);
  if (archive.reading()) {
    cpu_time_.clear();  // By convention it is this process's own.
  }
}

std::vector<const Metric*> PipelineMetrics::all_declarations() {
  const metrics::Settings settings;
  std::vector<const Metric*> declared = PipelineMetrics{settings, {}}.declarations();
  declared.insert(declared.begin(), &build_info);
  return declared;
}

}  // namespace clrtap::collectors
