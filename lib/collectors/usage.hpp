#pragma once

#include "collectors/collector.hpp"

namespace clrtap::collectors {

/// What the kernel says of a running process.
struct Usage {
  Nanos user_time = 0;
  Nanos system_time = 0;
  std::uint64_t resident_bytes = 0;
  std::uint64_t threads = 0;
  Nanos started = 0;
  std::uint64_t start_ticks =
      0;  // As the kernel has it: the same for as long as the process lives.
};

class UsageCollector final : public Collector {
 public:
  static constexpr Family family = Family::process;
  explicit UsageCollector(const Settings& settings);

  void update(Nanos now, const Usage& usage);
  /// A process that has gone holds no memory and has no threads.
  void on_exit();

 private:
  Counters cpu_time_;
  Gauges working_set_;
  Gauges threads_;
  Gauges start_time_;
};

}  // namespace clrtap::collectors
