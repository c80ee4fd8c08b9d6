#include "collectors/process_metrics.hpp"

namespace clrtap::collectors {

ProcessMetrics::ProcessMetrics(const Settings& settings)
    : ProcessMetrics{settings, std::make_index_sequence<std::tuple_size_v<Collectors>>{}} {}

void ProcessMetrics::for_each(const std::function<void(Family, Collector&)>& visit) {
  std::apply([&](auto&... collector) { (visit(collector.family, collector), ...); }, collectors_);
}

void ProcessMetrics::on_usage(const std::optional<inspect::Usage>& usage, Nanos now) {
  std::get<UsageCollector>(collectors_).update(now, usage);
  std::get<ThreadPoolCollector>(collectors_).expire(usage ? now : never);
}

void ProcessMetrics::read(const metrics::Reading& reading, Supply supply,
                          std::vector<metrics::Sample>& samples) {
  for_each([&](Family family, Collector& collector) {
    if (settings_.families.has(family) && !supply.stopped.has(family)) {
      if (supply.complete.has(family)) {
        collector.start_at_zero();
      }
      collector.read(reading, samples);
    }
  });
  if (supply.have_exception_types_stopped) {
    std::erase_if(samples, ExceptionCollector::is_by_type);
  }
}

void ProcessMetrics::persist(Archive& archive) {
  const auto all = std::apply(
      [](auto&... each) { return std::array{static_cast<Collector*>(&each)...}; }, collectors_);
  // Tag 1 of this message is used by process::Process.
  archive.list(2, all.size(), [&](Archive& entry, std::size_t index) {
    if (index < all.size()) {
      all[index]->persist_series(entry);
      entry.fields(2, [&](Archive& state) { all[index]->persist_state(state); });
    }
  });
}

std::vector<std::pair<Family, const Metric*>> ProcessMetrics::declarations() {
  const Settings settings;
  std::vector<std::pair<Family, const Metric*>> declared;
  ProcessMetrics{settings}.for_each([&](Family family, const Collector& collector) {
    for (const Metric* metric : collector.declarations()) {
      declared.emplace_back(family, metric);
    }
  });
  return declared;
}

}  // namespace clrtap::collectors
