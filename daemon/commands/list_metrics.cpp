#include <fmt/format.h>
#include <fmt/ranges.h>

#include "collectors/pipeline.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon_config/config.hpp"
#include "export/graphite/graphite.hpp"
#include "incidents/history.hpp"
#include "process/process.hpp"
#include "sources/central/reader.hpp"

namespace clrtap::commands {
namespace {

using metrics::Metric;

std::string labels_of(const Metric& metric) {
  std::vector<std::string> labels;
  for (const metrics::Label& label : metric.labels) {
    labels.push_back(label.values.empty()
                         ? fmt::format("`{}`", label.name)
                         : fmt::format("`{}` ({})", label.name, fmt::join(label.values, ", ")));
  }
  return fmt::format("{}", fmt::join(labels, "; "));
}

std::string path_of(const Metric& metric) {
  std::string path{metric.graphite};
  for (const metrics::Label& label : metric.labels) {
    path += fmt::format(".<{}>", label.name);
  }
  const auto suffixes = exporters::graphite_suffixes(metric.kind);
  return suffixes.size() == 1 ? fmt::format("`{}.{}`", path, suffixes.front())
                              : fmt::format("`{}.{{{}}}`", path, fmt::join(suffixes, ","));
}

void print_table(std::string_view heading, const std::vector<const Metric*>& metrics) {
  constexpr auto kinds =
      std::to_array<std::string_view>({"counter", "gauge", "histogram", "gauge"});
  fmt::print(
      "\n## {}\n\n| Prometheus | Type | Labels | Graphite | Meaning |\n|---|---|---|---|---|\n",
      heading);
  for (const Metric* metric : metrics) {
    fmt::print("| {} | {} | {} | {} | {} |\n",
               metric->name.empty() ? "" : fmt::format("`{}`", metric->name),
               kinds.at(static_cast<std::size_t>(metric->kind)), labels_of(*metric),
               metric->graphite.empty() ? "" : path_of(*metric), metric->help);
  }
}

}  // namespace

int list_metrics() {
  fmt::print(R"(# Metrics

This page is the output of `clrtap list-metrics`. [Reading the numbers](numbers.md) explains labels,
paths and windows.

Graphite paths follow `PREFIX.HOST.APP.SLOT.`, and clrtap's own follow `PREFIX.HOST.clrtap.self.`.
A heading such as `metrics.gc` is the config key that turns the family off.
)");
  print_table("Every process", process::Process::declarations());
  std::map<clr::Family, std::vector<const Metric*>> by_family;
  for (const auto& [family, metric] : collectors::ProcessMetrics::declarations()) {
    by_family[family].push_back(metric);
  }
  for (const auto& [family, metrics] : by_family) {
    print_table(fmt::format("`metrics.{}`", clr::family_names.at(static_cast<std::size_t>(family))),
                metrics);
  }
  // Each exporter adds its own instruments as it is made.
  EventLoop loop;
  config::Config config;
  collectors::PipelineMetrics health{config.processes, {}};
  const auto all_exporters = config::make_exporters(config, {loop, health, health});
  std::vector<const Metric*> own = health.declarations();
  own.insert(own.begin(), &collectors::build_info);
  own.push_back(&central::Reader::declaration());
  std::ranges::copy(incidents::IncidentHistory::declarations(), std::back_inserter(own));
  print_table("clrtap itself", own);
  return 0;
}

}  // namespace clrtap::commands
