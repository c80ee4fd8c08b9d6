#include "collectors/pipeline.hpp"

#include "base/archive.hpp"

namespace clrtap::collectors {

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

std::vector<metrics::Sample> PipelineMetrics::samples(const Status& status,
                                                      const metrics::Reading& reading) {
  for (Counters* counter : {&events_, &bytes_, &events_lost_, &packets_lost_}) {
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

}  // namespace clrtap::collectors
