#pragma once

#include <optional>
#include <vector>

#include "base/time.hpp"
#include "metrics/snapshot.hpp"

namespace clrtap {
class Archive;
}

namespace clrtap::metrics {

/// A span of event time, which takes in each whole second that it touches. It may be empty.
struct Window {
  Nanos start = 0;
  Nanos end = 0;

  /// The last `length` of whole seconds before `now`, and nothing before `observed_since`.
  static Window before(Nanos now, Nanos length, Nanos observed_since) {
    const Nanos end = now / second * second;
    return {std::max(saturating_sub(end, length), observed_since), end};
  }
  [[nodiscard]] bool empty() const { return end <= start; }
  [[nodiscard]] bool holds(std::uint64_t whole_second) const {
    return whole_second >= start / second && whole_second * second < end;
  }
};

/// Recent amounts by the second in which they happened. Only seconds with something in them take
/// room. Amounts may arrive out of order; those much older than `keep` are forgotten.
class RollingSum {
 public:
  void add(Nanos time, std::uint64_t amount, Nanos keep) {
    if (!seconds_.empty() && seconds_.back().first == time / second) {
      seconds_.back().second += amount;
    } else {
      add_to_another_second(time / second, amount, keep);
    }
  }

  [[nodiscard]] std::optional<double> per_second(Window window) const;
  void persist(Archive& archive);

 private:
  void add_to_another_second(std::uint64_t whole_second, std::uint64_t amount, Nanos keep);

  std::vector<std::pair<std::uint64_t, std::uint64_t>> seconds_;  // Sorted.
};

/// Recent durations, in bins by second and by size, with 16 sizes to each doubling. Each bin
/// remembers its largest duration, so the maximum is exact, and a quantile is a real duration at
/// most 1/16 above the true one.
class RollingQuantiles {
 public:
  void add(Nanos time, Nanos span, Nanos keep);
  /// In seconds. Nothing if the window holds no span.
  [[nodiscard]] std::optional<Quantiles> over(Window window) const;
  void persist(Archive& archive);

 private:
  struct Bin {
    std::uint64_t whole_second = 0;
    std::uint32_t size_class = 0;
    std::uint32_t count = 0;
    Nanos largest = 0;
    void persist(Archive& archive);
  };
  std::vector<Bin> bins_;  // Sorted by second, then size.
};

}  // namespace clrtap::metrics
