#include "metrics/metric_set.hpp"

#include <algorithm>

#include "base/archive.hpp"

namespace clrtap::metrics {
namespace {

std::string_view stored_name(const Instrument* instrument) {
  const Metric& metric = instrument->metric();
  return metric.name.empty() ? metric.graphite : metric.name;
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

void MetricSet::persist_series(Archive& archive) {
  std::size_t count = instruments_.size();
  archive(count);
  for (std::size_t index = 0; index < count; ++index) {
    std::string name;
    std::string bytes;
    if (!archive.reading()) {
      Archive writer;
      instruments_[index]->persist(writer);
      name = stored_name(instruments_[index]);
      bytes = writer.take_output();
    }
    archive(name, bytes);
    if (archive.reading()) {
      const auto found = std::ranges::find(instruments_, name, stored_name);
      if (found != instruments_.end()) {
        Archive reader{bytes};
        (*found)->persist(reader);
      }
    }
  }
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
