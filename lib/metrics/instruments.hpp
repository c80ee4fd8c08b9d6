#pragma once

#include <algorithm>

#include "metrics/metric_set.hpp"

namespace clrtap::metrics {

/// Positions in the value lists of a metric's labels.
struct Key {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  auto operator<=>(const Key&) const = default;
  void persist(Archive& archive);
};

struct Count {
  std::uint64_t total = 0;
  RollingSum recent;

  void add(Nanos time, std::uint64_t amount, Nanos keep) {
    total += amount;
    recent.add(time, amount, keep);
  }
  void persist(Archive& archive);
};

struct Level {
  Nanos time = 0;
  std::uint64_t value = 0;
  void persist(Archive& archive);
};

struct Distribution {
  Nanos sum = 0;
  std::vector<std::uint64_t> buckets;
  RollingQuantiles recent;
  void persist(Archive& archive);
};

/// Series whose label values are all known in advance.
template <class Series>
class Keyed : public Instrument {
 public:
  using Instrument::Instrument;

  /// Makes a series present, at zero, so that `rate` sees its first increment.
  void start(Key key = {}) { series(key); }
  /// Calls start() for the first `count` values of the first label.
  void start_each(std::size_t count) {
    for (std::uint32_t index = 0; index < count; ++index) {
      start({index});
    }
  }
  void clear() { series_.clear(); }

  void read(const Reading& reading, std::vector<Sample>& samples) const final;
  [[nodiscard]] bool is_empty() const final { return series_.empty(); }
  void persist(Archive& archive) final;

 protected:
  ~Keyed() = default;

  Series& series(Key key) {
    for (auto& [known, series] : series_) {
      if (known == key) {
        return series;
      }
    }
    return add_series(key);
  }

 private:
  Series& add_series(Key key);
  void describe(const Series& series, const Reading& reading, Sample& sample) const;

  std::vector<std::pair<Key, Series>> series_;  // Sorted.
};

class Counters final : public Keyed<Count> {
 public:
  using Keyed::Keyed;

  void add(Nanos time, std::uint64_t amount = 1, Key key = {}) {
    series(key).add(time, amount, settings().window);
  }

  /// Follows a total that is kept elsewhere and polled. The first poll's value adds to no rate,
  /// because it built up at an unknown time.
  void raise_to(Nanos time, std::uint64_t total, Key key = {}) {
    Count& count = series(key);
    if (count.total == 0) {
      count.total = total;
    } else if (total > count.total) {
      count.add(time, total - count.total, settings().window);
    }
  }
};

class Gauges final : public Keyed<Level> {
 public:
  using Keyed::Keyed;

  /// Keeps the value with the latest `time`, so events may arrive in any order.
  void set(Nanos time, std::uint64_t value, Key key = {}) {
    if (Level& level = series(key); time >= level.time) {
      level = {time, value};
    }
  }
};

class Histograms final : public Keyed<Distribution> {
 public:
  using Keyed::Keyed;

  void observe(Nanos time, Nanos span, Key key = {});
};

}  // namespace clrtap::metrics
