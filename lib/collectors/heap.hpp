#pragma once

#include "collectors/collector.hpp"

namespace clrtap::collectors {

extern const Metric heap_size;

/// The state of the heap after the last collection. Absent until there has been one.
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

  /// One thread writes the global history and then one for each heap, and they are summed here.
  Nanos history_time_ = never;
  std::uint32_t heaps_to_come_ = 0;
  std::array<std::uint64_t, clr::generation_count> free_space_{};
};

}  // namespace clrtap::collectors
