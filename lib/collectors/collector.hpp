#pragma once

#include <functional>

#include "clr/event.hpp"
#include "clr/families.hpp"
#include "metrics/instruments.hpp"

namespace clrtap::collectors {

using clr::Family;
using clr::Origin;
using metrics::Counters;
using metrics::Gauges;
using metrics::Histograms;
using metrics::Kind;
using metrics::Label;
using metrics::Metric;
using metrics::Unit;

template <class... Text>
constexpr std::array<std::string_view, sizeof...(Text)> label_values(const Text&... values) {
  return {values...};
}

/// One stop of a process for the garbage collector.
struct Pause {
  Origin end;
  Nanos length = 0;
  Nanos time_to_suspend = 0;
  std::uint32_t number = 0;  // Of its collection; zero if it has none.
  std::string_view generation;
  std::string_view reason;
  std::string_view kind;
};

/// Shared by every process's collectors, and may change while they live.
struct Settings : metrics::Settings {
  clr::Families families = clr::Families::all();
};

/// Turns one process's events into the metrics of one family. A collector has an `on(origin,
/// event)` for each type that it wants, and is listed in ProcessMetrics.
class Collector : public metrics::MetricSet {
 public:
  explicit Collector(const Settings& settings) : MetricSet{settings} {}

  /// Called once the process is known to deliver this family: from then on, no event means zero.
  virtual void start_at_zero() {}
  /// Stores what the collector holds besides its series.
  virtual void persist_state(Archive& /*archive*/) {}

 protected:
  ~Collector() = default;
};

}  // namespace clrtap::collectors
