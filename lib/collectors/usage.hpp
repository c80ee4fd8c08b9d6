#pragma once

#include "collectors/collector.hpp"
#include "inspect/usage.hpp"

namespace clrtap::collectors {

class UsageCollector final : public Collector {
 public:
  static constexpr Family family = Family::process;
  explicit UsageCollector(const Settings& settings);

  void update(Nanos now, const inspect::Usage& usage);
  /// A process that has gone holds no memory and has no threads.
  void on_exit();

 private:
  Counters cpu_time_;
  Gauges working_set_;
  Gauges threads_;
  Gauges start_time_;
};

}  // namespace clrtap::collectors
