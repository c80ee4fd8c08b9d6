#pragma once

#include "collectors/collector.hpp"

namespace clrtap::collectors {

/// Nothing starts at zero until an event has come: current runtimes send none of these to LTTng.
class ThreadPoolCollector final : public Collector {
 public:
  static constexpr Family family = Family::thread_pool;
  explicit ThreadPoolCollector(const Settings& settings);

  void on(const Origin& origin, const clr::PoolWorkers& workers);
  void on(const Origin& origin, const clr::PoolAdjustment& adjustment);

 private:
  Gauges threads_;
  Counters adjustments_;
};

}  // namespace clrtap::collectors
