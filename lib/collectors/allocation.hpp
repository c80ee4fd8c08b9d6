#pragma once

#include "collectors/collector.hpp"
#include "metrics/named_counters.hpp"

namespace clrtap::collectors {

extern const Metric allocated_bytes;
extern const Metric allocated_bytes_by_type;

class AllocationCollector final : public Collector {
 public:
  static constexpr Family family = Family::allocation;
  explicit AllocationCollector(const Settings& settings);

  void on(const Origin& origin, const clr::AllocationTick& tick) {
    bytes_.add(origin.time, tick.bytes, {tick.heap});
  }
  void start_at_zero() override;

 private:
  Counters bytes_;
};

class AllocationByTypeCollector final : public Collector {
 public:
  static constexpr Family family = Family::allocation_by_type;
  explicit AllocationByTypeCollector(const Settings& settings);

  void on(const Origin& origin, const clr::AllocationTick& tick) {
    bytes_.add(origin.time, tick.type, tick.bytes);
  }

 private:
  metrics::NamedCounters bytes_;
};

}  // namespace clrtap::collectors
