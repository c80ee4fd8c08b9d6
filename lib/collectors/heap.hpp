#pragma once

#include "collectors/collector.hpp"

namespace clrtap::collectors {

extern const Metric heap_size;

/// Reports the heap's state after the last collection. The series are absent until the first one.
class HeapCollector final : public Collector {
 public:
  static constexpr Family family = Family::gc;
  explicit HeapCollector(const Settings& settings);

  void on(const Origin& origin, const clr::HeapStats& stats);
  void on(const Origin& origin, const clr::GlobalHeapHistory& history);
  void on(const Origin& origin, const clr::PerHeapHistory& history);
  void on(const Origin& origin, const clr::GcDynamic& event);
  void persist_state(Archive& archive) override;

 private:
  Gauges size_;
  Gauges fragmentation_;
  Counters promoted_;
  Gauges committed_;
  Gauges gen0_budget_;
  Gauges memory_load_;
  Gauges pinned_;
  Gauges handles_;

  /// State for summing free space over all heaps. After a collection, one thread writes a
  /// GlobalHeapHistory event and then a PerHeapHistory event for each heap.
  Nanos history_time_ = never;
  std::uint32_t heaps_remaining_ = 0;
  std::array<std::uint64_t, clr::generation_count> free_space_{};
};

}  // namespace clrtap::collectors
