#pragma once

#include "collectors/collector.hpp"
#include "inspect/usage.hpp"

namespace clrtap::collectors {

extern const Metric process_cpu_time;
extern const Metric process_working_set;

class UsageCollector final : public Collector {
 public:
  static constexpr Family family = Family::process;
  explicit UsageCollector(const Settings& settings);

  /// `usage` is nullopt once the process has ended. Its memory and thread gauges are then dropped.
  void update(Nanos now, const std::optional<inspect::Usage>& usage);

 private:
  Counters cpu_time_;
  Gauges working_set_;
  Gauges threads_;
  Gauges start_time_;
};

}  // namespace clrtap::collectors
