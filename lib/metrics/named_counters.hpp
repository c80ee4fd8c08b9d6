#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "metrics/instruments.hpp"

namespace clrtap::metrics {

/// Counters by a name that the app chooses, such as a type's, bounded by `names_per_metric`.
///
/// Half the places go to the first names seen. The rest are earned: a name that carries about 3% of
/// a round of 512 observations gets a series, if need be in place of the quietest one. Until then
/// it counts as `other`. Amounts never move between series, and a name that is pushed out and
/// returns resumes from its old total, so no counter falls.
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
