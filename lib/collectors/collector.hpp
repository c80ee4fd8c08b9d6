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

/// One GC pause: a time for which the runtime stopped the process's managed threads.
struct Pause {
  Origin end;
  Nanos length = 0;
  Nanos time_to_suspend = 0;
  std::uint32_t number = 0;  // The collection's number, or zero if the pause has no collection.
  std::string_view generation;
  std::string_view reason;
  std::string_view kind;
};

/// The settings that all processes' collectors share. A config reload may change them.
struct Settings : metrics::Settings {
  clr::Families families = clr::Families::all();
};

/// Turns one process's events into the metrics of one family. A collector has a method `on(origin,
/// event)` for each event type that it handles, and is listed in ProcessMetrics.
class Collector : public metrics::MetricSet {
 public:
  explicit Collector(const Settings& settings) : MetricSet{settings} {}

  /// Creates the series with the value zero. Called only when every event of this family is known
  /// to arrive, because only then does the lack of events mean zero.
  virtual void start_at_zero() {}
  /// Saves or restores the collector's state other than its series.
  virtual void persist_state(Archive& /*archive*/) {}

 protected:
  ~Collector() = default;
};

}  // namespace clrtap::collectors
