#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "metrics/instruments.hpp"

namespace clrtap::metrics {

/// Counters by a name that the app chooses, such as a type's. At most `names_per_metric` names have
/// a series, and the others count as `other`.
///
/// Half of the series go to the first names seen. A later name gets one when it accounts for about
/// 3% of a round of 512 observations, if need be in place of the quietest. Amounts never move
/// between series, and a name that loses its series and returns goes on from its old total, so no
/// counter falls.
class NamedCounters final : public Instrument {
 public:
  /// Turns the app's text into a label. Texts with the same label share a series.
  using Labeller = std::string (*)(std::string_view);

  NamedCounters(MetricSet& owner, const Metric& metric, Labeller labeller);
  ~NamedCounters();

  void add(Nanos time, std::string_view text, std::uint64_t amount);

  void read(const Reading& reading, std::vector<Sample>& samples) const override;
  [[nodiscard]] bool is_empty() const override { return table_ == nullptr; }
  void persist(Archive& archive) override;

 private:
  struct Table;
  Labeller labeller_;
  std::unique_ptr<Table> table_;  // Made on first use.
};

}  // namespace clrtap::metrics
