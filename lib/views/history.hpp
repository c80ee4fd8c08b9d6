#pragma once

#include <map>
#include <span>

#include "views/figures.hpp"

namespace clrtap::views {

/// The last 15 minutes of each process's figures, for the charts.
class History {
 public:
  static constexpr Nanos span = 15 * minute;

  struct Point {
    std::uint32_t second = 0;  // Monotonic, so that a step of the wall clock keeps the order.
    Figures figures{};
  };

  /// Adds a point to each process, and forgets old points and processes that are gone.
  void add(Nanos now, const metrics::Snapshot& snapshot);

  /// The wait before the next `add`. It grows with the number of processes, which keeps both the
  /// cost of sampling and the number of points about level from 250 processes up to 2,500.
  [[nodiscard]] Nanos interval() const;
  /// The window of each point. Event time advances in steps, so windows overlap, or a pause could
  /// fall between two points.
  [[nodiscard]] Nanos window() const { return interval() + (2 * second); }

  /// Oldest first.
  [[nodiscard]] std::span<const Point> of(std::uint64_t process) const;
  /// The times of the points at which clrtap_data_gaps_total had risen.
  [[nodiscard]] const std::vector<std::uint32_t>& gaps() const { return gaps_; }

 private:
  struct Track {
    std::vector<Point> points;
    bool ended = false;
  };

  std::map<std::uint64_t, Track> tracks_;
  std::vector<std::uint32_t> gaps_;
  std::optional<double> gap_count_;
};

}  // namespace clrtap::views
