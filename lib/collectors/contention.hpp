#pragma once

#include "collectors/collector.hpp"
#include "collectors/pending.hpp"

namespace clrtap::collectors {

extern const Metric contentions;
extern const Metric contention_time;

class ContentionCollector final : public Collector {
 public:
  static constexpr Family family = Family::contention;
  explicit ContentionCollector(const Settings& settings);

  void on(const Origin& origin, const clr::ContentionStart& start);
  void on(const Origin& origin, const clr::ContentionStop& stop);
  void start_at_zero() override;

 private:
  Counters count_;
  Counters time_;
  Histograms duration_;
  /// When each thread began to wait. Not saved in the checkpoint: only recordings have start
  /// events.
  Pending<Nanos> starts_;
};

}  // namespace clrtap::collectors
