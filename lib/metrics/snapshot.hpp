#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clr/event.hpp"
#include "metrics/metric.hpp"

namespace clrtap::metrics {

struct Quantiles {
  double p50 = 0;
  double p99 = 0;
  double max = 0;
};

/// One series at one moment, in exported units.
struct Sample {
  const Metric* metric = nullptr;
  std::vector<std::string> labels;     // A value for each of the metric's labels; empty if unknown.
  double value = 0;                    // For a histogram, the sum.
  std::vector<std::uint64_t> buckets;  // Not cumulative; one more than the metric has bounds.
  std::optional<double> per_second;    // Over the window, where that was observed.
  std::optional<Quantiles> quantiles;  // Also over the window.
};

using Labels = std::vector<std::pair<std::string, std::string>>;

/// A monitored process, or the sum of an app's processes.
struct Subject {
  std::uint64_t id = 0;  // Never reused.
  clr::ProcessKey key;   // Unset in the sum of an app.
  std::string host;      // Empty for this host.
  std::string app;
  std::string unit;        // The systemd service, if that is known.
  std::string user;        // Over the window, where that was observed.
  Labels app_labels;       // app, host and those from rules.
  Labels instance_labels;  // pid and pid_ns.
  bool exited = false;
  bool complete = false;  // It has exited, and all its events are counted.
  bool shadowed = false;  // A later process has the same labels.
  std::vector<Sample> samples;

  /// `app_labels`, then `instance_labels`.
  [[nodiscard]] Labels labels() const;
  /// The known labels of its info metric, such as the runtime's version.
  [[nodiscard]] Labels facts() const;
};

/// Everything that an exporter sees.
struct Snapshot {
  std::vector<Subject> subjects;  // Oldest first.
  std::vector<Sample> own;        // About clrtap itself.
};

/// Which number to take from a series.
enum class Part : std::uint8_t { value, per_second, p99, max };

/// The samples of one metric.
std::vector<const Sample*> series_of(const std::vector<Sample>& samples, const Metric& metric);

/// The sum over a metric's series, or nothing if none has that part. With a `label`, only the
/// series that have it as their first label's value count.
std::optional<double> total(const std::vector<Sample>& samples, const Metric& metric,
                            Part part = Part::value, std::string_view label = {});

}  // namespace clrtap::metrics
