#pragma once

#include "collectors/collector.hpp"

namespace clrtap::collectors {

class ThreadCollector final : public Collector {
 public:
  static constexpr Family family = Family::threads;
  using Collector::Collector;

  void on(const Origin& origin, const clr::ThreadCreated& /*thread*/) { created_.add(origin.time); }
  void start_at_zero() override { created_.start(); }

 private:
  static constexpr Metric created{.name = "dotnet_threads_created_total",
                                  .graphite = "threads_created",
                                  .help = "Managed threads created (ThreadCreated)."};
  Counters created_{*this, created};
};

}  // namespace clrtap::collectors
