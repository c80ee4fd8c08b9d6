#pragma once

#include "collectors/collector.hpp"

namespace clrtap::collectors {

/// Nothing starts at zero until an event has come: without a diagnostics session, current runtimes
/// send none of these.
class ThreadPoolCollector final : public Collector {
 public:
  static constexpr Family family = Family::thread_pool;
  explicit ThreadPoolCollector(const Settings& settings);

  void on(const Origin& origin, const clr::PoolWorkers& workers);
  void on(const Origin& origin, const clr::PoolAdjustment& adjustment);
  void on(const Origin& origin, const clr::PolledCounter& counter);
  /// Drops the gauges that only polling keeps true, if that has stopped by `now`.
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
