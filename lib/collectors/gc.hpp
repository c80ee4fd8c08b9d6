#pragma once

#include "collectors/collector.hpp"

namespace clrtap::collectors {

extern const Metric collections;
extern const Metric collections_by_reason;

/// Counts each garbage collection once, using the runtime's numbering to detect repeats and gaps.
class GcCollector final : public Collector {
 public:
  static constexpr Family family = Family::gc;
  explicit GcCollector(const Settings& settings);

  void on(const Origin& origin, const clr::GcStart& start);
  void on(const Origin& origin, const clr::GcEnd& end);
  void on(const Origin& origin, const clr::GlobalHeapHistory& history);
  void on(const Origin& origin, const clr::FinalizersEnd& finalizers);
  void start_at_zero() override;
  void persist_state(Archive& archive) override;

 private:
  void count(Nanos time, const clr::GcStart& start);

  Counters collections_;
  Counters by_reason_;
  Counters compacting_;
  Counters missed_;
  Histograms background_duration_;
  Gauges last_time_;
  Counters finalizers_;

  std::uint32_t last_number_ = 0;
  Nanos last_number_time_ = 0;
  std::uint32_t background_number_ = 0;
  /// `never` if the background collection is known only from a skipped number.
  Nanos background_start_ = never;
};

}  // namespace clrtap::collectors
