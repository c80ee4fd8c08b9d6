#pragma once

#include "collectors/collector.hpp"
#include "collectors/pending.hpp"
#include "metrics/named_counters.hpp"

namespace clrtap::collectors {

extern const Metric exceptions;
extern const Metric exceptions_by_type;
extern const Metric exceptions_by_method;

/// Counts exceptions by their catch events, which are safe to trace. If the same source also has
/// throw events, it counts the throws, plus each catch whose throw is missing, because the runtime
/// drops some throw events.
class ExceptionCollector final : public Collector {
 public:
  static constexpr Family family = Family::exceptions;
  explicit ExceptionCollector(const Settings& settings);

  void on(const Origin& origin, const clr::ExceptionCatch& /*caught*/) {
    if (in_flight_.empty() || !in_flight_.take(origin.thread)) {
      total_.add(origin.time);
    }
  }
  void on(const Origin& origin, const clr::ExceptionThrown& thrown);
  void on(const Origin& origin, const clr::ExceptionNamed& named) {
    by_type_.add(origin.time, named.type, 1);
  }
  void start_at_zero() override { total_.start(); }
  static bool is_by_type(const metrics::Sample& sample);

 private:
  Counters total_;
  metrics::NamedCounters by_type_;
  /// The threads that have thrown an exception and not yet caught it.
  Pending<bool> in_flight_;
};

class ExceptionsByMethodCollector final : public Collector {
 public:
  static constexpr Family family = Family::exceptions_by_method;
  explicit ExceptionsByMethodCollector(const Settings& settings);

  void on(const Origin& origin, const clr::ExceptionCatch& caught) {
    by_method_.add(origin.time, caught.method, 1);
  }

 private:
  metrics::NamedCounters by_method_;
};

}  // namespace clrtap::collectors
