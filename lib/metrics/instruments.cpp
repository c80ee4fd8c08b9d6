#include "metrics/instruments.hpp"

#include "base/archive.hpp"

namespace clrtap::metrics {
namespace {

/// Maps a position that the label does not list, such as a new enum member, to the label's last
/// value.
std::uint32_t known_position(const Metric& metric, std::size_t label, std::uint32_t position) {
  if (label >= metric.labels.size()) {
    return 0;
  }
  return std::min(position, static_cast<std::uint32_t>(metric.labels[label].values.size() - 1));
}

Key known_key(const Metric& metric, Key key) {
  return {known_position(metric, 0, key.first), known_position(metric, 1, key.second)};
}

}  // namespace

void Key::persist(Archive& archive) { archive.fields(1, first, second); }
void Count::persist(Archive& archive) { archive.fields(1, total, recent); }
void Level::persist(Archive& archive) { archive.fields(1, time, value); }
void Distribution::persist(Archive& archive) {
  archive.fields(1, sum);
  archive.packed(2, buckets);
  archive.fields(3, recent);
}

template <class Series>
Series& Keyed<Series>::add_series(Key key) {
  key = known_key(metric(), key);
  auto place = std::ranges::lower_bound(series_, key, {}, &std::pair<Key, Series>::first);
  if (place == series_.end() || place->first != key) {
    place = series_.emplace(place, key, Series{});
  }
  return place->second;
}

template <>
void Keyed<Count>::describe(const Count& series, const Reading& reading, Sample& sample) const {
  sample.value = exported(static_cast<double>(series.total));
  if (const auto rate = series.recent.per_second(reading.window)) {
    sample.per_second = exported(*rate);
  }
}

template <>
void Keyed<Level>::describe(const Level& series, const Reading& reading, Sample& sample) const {
  // Instants are cut to whole milliseconds, which hides most jitter in the measured clock offset.
  const std::uint64_t value = metric().unit == Unit::instant
                                  ? (series.value + reading.unix_offset) / millisecond * millisecond
                                  : series.value;
  sample.value = exported(static_cast<double>(value));
}

template <>
void Keyed<Distribution>::describe(const Distribution& series, const Reading& reading,
                                   Sample& sample) const {
  sample.value = in_seconds(series.sum);
  sample.buckets = series.buckets;
  sample.buckets.resize(metric().bounds.size() + 1);
  sample.quantiles = series.recent.over(reading.window);
}

template <class Series>
void Keyed<Series>::read(const Reading& reading, std::vector<Sample>& samples) const {
  const auto labels = metric().labels;
  for (const auto& [stored_key, series] : series_) {
    const Key key = known_key(metric(), stored_key);
    Sample& sample = samples.emplace_back();
    sample.metric = &metric();
    for (std::size_t index = 0; index < labels.size(); ++index) {
      sample.labels.emplace_back(labels[index].values[index == 0 ? key.first : key.second]);
    }
    describe(series, reading, sample);
  }
}

template <class Series>
void Keyed<Series>::persist(Archive& archive) {
  archive.fields(1, series_);
}

template class Keyed<Count>;
template class Keyed<Level>;
template class Keyed<Distribution>;

void Histograms::observe(Nanos time, Nanos span, Key key) {
  const auto bounds = metric().bounds;
  Distribution& distribution = series(key);
  distribution.buckets.resize(bounds.size() + 1);
  const auto bucket = std::ranges::lower_bound(bounds, span) - bounds.begin();
  ++distribution.buckets[static_cast<std::size_t>(bucket)];
  distribution.sum += span;
  if (!metric().graphite.empty()) {
    distribution.recent.add(time, span, settings().window);
  }
}

}  // namespace clrtap::metrics
