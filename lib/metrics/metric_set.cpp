#include "metrics/metric_set.hpp"

#include <algorithm>

#include "base/archive.hpp"

namespace clrtap::metrics {
namespace {

std::string_view stored_name(const Instrument* instrument) {
  const Metric& metric = instrument->metric();
  return metric.name.empty() ? metric.graphite : metric.name;
}

void read_by_name(Archive& entry, const std::vector<Instrument*>& instruments) {
  // Format 1 also has the series as a string, so that those of an unknown metric can be skipped.
  std::string_view name;
  std::string_view bytes;
  entry.fields(1, name, bytes);
  if (const auto found = std::ranges::find(instruments, name, stored_name);
      found != instruments.end()) {
    Archive series{bytes, entry.encoding()};
    (*found)->persist(series);
  }
}

}  // namespace

void MetricSet::read(const Reading& reading, std::vector<Sample>& samples) const {
  for (const Instrument* instrument : instruments_) {
    instrument->read(reading, samples);
  }
}

std::vector<const Metric*> MetricSet::declarations() const {
  std::vector<const Metric*> declared;
  declared.reserve(instruments_.size());
  for (const Instrument* instrument : instruments_) {
    declared.push_back(&instrument->metric());
  }
  return declared;
}

void MetricSet::persist_series(Archive& archive) { persist_by_name(archive, instruments_); }

void persist_by_name(Archive& archive, const std::vector<Instrument*>& instruments) {
  archive.list(1, instruments.size(), [&](Archive& entry, std::size_t index) {
    if (entry.reading()) {
      read_by_name(entry, instruments);
    } else if (Instrument& instrument = *instruments[index]; !instrument.is_empty()) {
      entry.fields(1, stored_name(&instrument), instrument);
    }
  });
}

double Instrument::exported(double stored) const {
  switch (metric_.unit) {
    case Unit::nanoseconds:
    case Unit::instant:
      return stored / second;
    case Unit::percent:
      return stored / 100;
    case Unit::plain:
      break;
  }
  return stored;
}

}  // namespace clrtap::metrics
