#pragma once

#include "collectors/collector.hpp"

namespace clrtap::collectors {

/// Reports the thread pool and timers. No series starts at zero before an event has arrived,
/// because current runtimes send these events only to a diagnostics session.
class ThreadPoolCollector final : public Collector {
 public:
  static constexpr Family family = Family::thread_pool;
  explicit ThreadPoolCollector(const Settings& settings);

  void on(const Origin& origin, const clr::PoolWorkers& workers);
  void on(const Origin& origin, const clr::PoolAdjustment& adjustment);
  void on(const Origin& origin, const clr::PolledCounter& counter);
  /// Drops the polled gauges if the last poll was over 15 s before `now`, as they would be stale.
  void expire(Nanos now);
  void persist_state(Archive& archive) override;

 private:
  Gauges threads_;
  Counters adjustments_;
  Gauges queue_length_;
  Counters work_items_;
  Gauges timers_;
  Nanos last_poll_ = never;
};

}  // namespace clrtap::collectors
