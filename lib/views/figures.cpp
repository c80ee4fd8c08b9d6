#include "views/figures.hpp"

namespace clrtap::views {

Figures figures_of(const metrics::Subject& process) {
  Figures values{};
  for (std::size_t index = 0; index < figures.size(); ++index) {
    const Figure& figure = figures[index];
    // An exited process keeps its last gauges, but it no longer has a heap.
    const bool is_gone = process.exited && figure.part == Part::value;
    const auto value = total(process.samples, *figure.metric, figure.part, figure.label);
    values[index] =
        value && !is_gone ? static_cast<float>(*value) : std::numeric_limits<float>::quiet_NaN();
  }
  return values;
}

}  // namespace clrtap::views
