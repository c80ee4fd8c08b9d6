#include "views/history.hpp"

#include <algorithm>
#include <utility>

#include "collectors/pipeline.hpp"

namespace clrtap::views {

void History::add(Nanos now, const metrics::Snapshot& snapshot) {
  const auto whole_second = static_cast<std::uint32_t>(now / second);
  const auto is_old = [&](std::uint32_t then) { return elapsed(then * second, now) > span; };

  constexpr std::size_t spare_points = 8;
  std::map<std::uint64_t, Track> kept;
  for (const metrics::Subject& process : snapshot.subjects) {
    Track& track = kept[process.id] = std::move(tracks_[process.id]);
    std::erase_if(track.points, [&](const Point& point) { return is_old(point.second); });
    if (!std::exchange(track.ended, process.complete)) {
      // The vector grows in small steps, because doubling would leave up to half of its memory
      // unused.
      track.points.reserve(((track.points.size() / spare_points) + 1) * spare_points);
      track.points.push_back({whole_second, figures_of(process)});
    }
    if (track.points.capacity() > track.points.size() + (2 * spare_points)) {
      track.points.shrink_to_fit();
    }
  }
  tracks_ = std::move(kept);

  std::erase_if(gaps_, is_old);
  const auto gap_count = total(snapshot.own, collectors::data_gaps);
  if (gap_count_ && gap_count > gap_count_) {
    gaps_.push_back(whole_second);
  }
  gap_count_ = gap_count;
}

Nanos History::interval() const {
  constexpr std::size_t processes_per_step = 250;
  constexpr std::size_t most_steps = 10;  // The default window of 60 s must cover a point.
  const std::size_t steps = (tracks_.size() + processes_per_step - 1) / processes_per_step;
  return std::clamp<std::size_t>(steps, 1, most_steps) * 5 * second;
}

std::span<const History::Point> History::of(std::uint64_t process) const {
  const auto found = tracks_.find(process);
  return found == tracks_.end() ? std::span<const Point>{} : found->second.points;
}

}  // namespace clrtap::views
