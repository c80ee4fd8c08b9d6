#include "metrics/rolling.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "base/archive.hpp"

namespace clrtap::metrics {
namespace {

/// Extra seconds to keep. The window ends at the slowest stream, which may be this far behind the
/// fastest.
constexpr std::uint64_t slack_seconds = 10;

std::uint64_t oldest_kept(std::uint64_t newest, Nanos keep) {
  return saturating_sub(newest, (keep / second) + slack_seconds);
}

std::uint32_t size_class_of(Nanos span) {
  constexpr unsigned leading_bits = 5;
  const unsigned shift = std::max<unsigned>(std::bit_width(span), leading_bits) - leading_bits;
  return static_cast<std::uint32_t>((shift << (leading_bits - 1)) + (span >> shift));
}

}  // namespace

void RollingSum::add_to_another_second(std::uint64_t whole_second, std::uint64_t amount,
                                       Nanos keep) {
  const auto first_from = [this](std::uint64_t from) {
    return std::ranges::lower_bound(seconds_, std::pair{from, std::uint64_t{0}});
  };
  const auto place = first_from(whole_second);
  if (place != seconds_.end() && place->first == whole_second) {
    place->second += amount;
    return;
  }
  seconds_.emplace(place, whole_second, amount);
  seconds_.erase(seconds_.begin(), first_from(oldest_kept(seconds_.back().first, keep)));
}

std::optional<double> RollingSum::per_second(Window window) const {
  if (window.empty()) {
    return std::nullopt;
  }
  std::uint64_t sum = 0;
  for (const auto& [whole_second, amount] : seconds_) {
    sum += window.holds(whole_second) ? amount : 0;
  }
  // A process first seen just before the window's end must not turn its start-up into a huge rate.
  return static_cast<double>(sum) / in_seconds(std::max(window.end - window.start, second));
}

void RollingSum::persist(Archive& archive) { archive.packed(1, seconds_); }

void RollingQuantiles::add(Nanos time, Nanos span, Nanos keep) {
  const auto key_of = [](const Bin& bin) { return std::pair{bin.whole_second, bin.size_class}; };
  const Bin added{time / second, size_class_of(span), 1, span};
  const auto place = std::ranges::lower_bound(bins_, key_of(added), {}, key_of);
  if (place != bins_.end() && key_of(*place) == key_of(added)) {
    ++place->count;
    place->largest = std::max(place->largest, span);
    return;
  }
  bins_.insert(place, added);
  const std::uint64_t oldest = oldest_kept(bins_.back().whole_second, keep);
  bins_.erase(bins_.begin(), std::ranges::lower_bound(bins_, oldest, {}, &Bin::whole_second));
}

std::optional<Quantiles> RollingQuantiles::over(Window window) const {
  std::map<std::uint32_t, std::pair<std::uint64_t, Nanos>> by_size;
  std::uint64_t total = 0;
  for (const Bin& bin : bins_) {
    if (!window.empty() && window.holds(bin.whole_second)) {
      auto& [count, largest] = by_size[bin.size_class];
      count += bin.count;
      largest = std::max(largest, bin.largest);
      total += bin.count;
    }
  }
  if (total == 0) {
    return std::nullopt;
  }
  const auto nearest_rank = [&](std::uint64_t percent) {
    auto size = by_size.begin();
    for (std::uint64_t seen = size->second.first; seen * 100 < total * percent;
         seen += size->second.first) {
      ++size;
    }
    return in_seconds(size->second.second);
  };
  return Quantiles{nearest_rank(50), nearest_rank(99), nearest_rank(100)};
}

void RollingQuantiles::Bin::persist(Archive& archive) {
  archive.fields(1, whole_second, size_class, count, largest);
}

void RollingQuantiles::persist(Archive& archive) { archive.packed(1, bins_); }

}  // namespace clrtap::metrics
