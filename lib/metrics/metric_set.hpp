#pragma once

#include <vector>

#include "metrics/rolling.hpp"
#include "metrics/snapshot.hpp"

namespace clrtap::metrics {

/// Sets hold these by reference, so a reload takes effect at once.
struct Settings {
  Nanos window = minute;
  std::size_t names_per_metric = 100;
};

/// The window for rates and quantiles, and the clock for instants, when samples are taken.
struct Reading {
  Window window;
  Nanos unix_offset = 0;  // Added, modulo 2^64, to an instant to give Unix time.
};

class Instrument;

/// Stores series in field 1 under their metric's name, so a later release may add, drop or reorder
/// metrics.
void persist_by_name(Archive& archive, const std::vector<Instrument*>& instruments);

/// A group of instruments that are read and stored together. Each collector is one.
class MetricSet {
 public:
  explicit MetricSet(const Settings& settings) : settings_{&settings} {}
  MetricSet(const MetricSet&) = delete;
  MetricSet& operator=(const MetricSet&) = delete;

  void read(const Reading& reading, std::vector<Sample>& samples) const;
  [[nodiscard]] std::vector<const Metric*> declarations() const;
  /// See persist_by_name().
  void persist_series(Archive& archive);

 protected:
  ~MetricSet() = default;

 private:
  friend class Instrument;
  const Settings* settings_;
  std::vector<Instrument*> instruments_;
};

/// The series of one metric. A series is absent until it is first touched.
class Instrument {
 public:
  Instrument(MetricSet& owner, const Metric& metric)
      : metric_{metric}, settings_{*owner.settings_} {
    owner.instruments_.push_back(this);
  }
  Instrument(const Instrument&) = delete;
  Instrument& operator=(const Instrument&) = delete;

  [[nodiscard]] const Metric& metric() const { return metric_; }
  virtual void read(const Reading& reading, std::vector<Sample>& samples) const = 0;
  /// Whether it has no series, and so needs no place in a checkpoint.
  [[nodiscard]] virtual bool is_empty() const = 0;
  virtual void persist(Archive& archive) = 0;

 protected:
  ~Instrument() = default;

  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// Converts a stored number to the unit that is exported.
  [[nodiscard]] double exported(double stored) const;

 private:
  const Metric& metric_;
  const Settings& settings_;
};

}  // namespace clrtap::metrics
