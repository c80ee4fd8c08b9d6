#include "views/documents.hpp"

#include <algorithm>
#include <cmath>

#include "base/json.hpp"
#include "base/text.hpp"
#include "collectors/pipeline.hpp"
#include "export/graphite/health.hpp"
#include "process/process.hpp"
#include "views/columns.hpp"

namespace clrtap::views {
namespace {

namespace json = boost::json;
using Samples = std::vector<metrics::Sample>;

constexpr std::size_t names_listed = 8;

json::value number_or_null(std::optional<double> value) {
  return value && std::isfinite(*value) ? json::value(*value) : json::value();
}

json::object row_of(const metrics::Subject& process) {
  json::object values;
  const Figures numbers = figures_of(process);
  for (std::size_t index = 0; index < figures.size(); ++index) {
    if (std::ranges::count(columns, figures[index].key, &Column::key) > 0) {
      values[figures[index].key] = number_or_null(numbers[index]);
    }
  }
  return {{"id", process.id},
          {"labels", json_object(process.labels())},
          {"facts", json_object(process.facts())},
          {"exited", process.exited},
          {"partial", total(process.samples, process::partly_instrumented) == 1},
          {"values", std::move(values)}};
}

/// The counts that are above zero, by the first label.
json::object counts_of(const Samples& own, const metrics::Metric& metric) {
  json::object counts;
  for (const metrics::Sample& sample : own) {
    if (sample.metric == &metric && sample.value > 0) {
      counts[sample.labels.at(0)] = sample.value;
    }
  }
  return counts;
}

json::object pipeline_of(const Samples& own, const std::string& status) {
  const auto own_total = [&](const metrics::Metric& metric, Part part = Part::value) {
    return number_or_null(total(own, metric, part));
  };
  return {{"version", CLRTAP_VERSION},
          {"status", printable(status)},
          {"ready", total(own, collectors::ready) == 1},
          {"lag", own_total(collectors::lag)},
          {"events", own_total(collectors::events_read, Part::per_second)},
          {"gaps", counts_of(own, collectors::data_gaps)},
          {"lost_events", own_total(collectors::events_lost)},
          {"dropped", counts_of(own, collectors::drops)},
          {"untraced", own_total(collectors::untraced_processes)},
          {"graphite_queue", own_total(exporters::graphite_points)},
          {"cpu", own_total(collectors::own_cpu_time, Part::per_second)},
          {"memory", own_total(collectors::own_memory)}};
}

/// The names with the highest rates, and among equal rates those with the largest totals.
json::array top_names(const Samples& samples, const metrics::Metric& metric) {
  auto named = series_of(samples, metric);
  std::erase_if(named, [](const metrics::Sample* sample) { return sample->value == 0; });
  std::ranges::sort(named, std::greater{}, [](const metrics::Sample* sample) {
    return std::pair{sample->per_second, sample->value};
  });
  named.resize(std::min(named.size(), names_listed));
  json::array list;
  for (const metrics::Sample* sample : named) {
    list.push_back({{"name", sample->labels.at(0)},
                    {"per_second", number_or_null(sample->per_second)},
                    {"total", sample->value}});
  }
  return list;
}

}  // namespace

std::string overview_json(const metrics::Snapshot& snapshot, const std::string& status,
                          const std::vector<incidents::Incident>& incidents) {
  json::array column_list;
  for (const Column& column : columns) {
    column_list.push_back({{"key", column.key},
                           {"title", column.title},
                           {"unit", column.unit},
                           {"high", column.high > 0 ? json::value(column.high) : json::value()},
                           {"help", column.help}});
  }
  json::array rows;
  for (const metrics::Subject& process : snapshot.subjects) {
    rows.push_back(row_of(process));
  }
  json::array incident_list;
  for (const auto& incident : incidents) {
    incident_list.push_back({{"time", incident.unix_time / second},
                             {"app", printable(incident.app)},
                             {"pid", incident.pid},
                             {"rule", printable(incident.rule)},
                             {"folder", printable(incident.folder)}});
  }
  return json::serialize(json::object{{"pipeline", pipeline_of(snapshot.own, status)},
                                      {"columns", std::move(column_list)},
                                      {"processes", std::move(rows)},
                                      {"incidents", std::move(incident_list)}});
}

std::string process_json(const metrics::Subject& process, const History& history,
                         std::int64_t unix_offset) {
  const auto points = history.of(process.id);
  json::array times;
  for (const History::Point& point : points) {
    times.emplace_back(point.second + unix_offset);
  }
  json::object lines;
  for (std::size_t index = 0; index < figures.size(); ++index) {
    json::array& line = lines[figures[index].key].emplace_array();
    for (const History::Point& point : points) {
      line.push_back(number_or_null(point.figures[index]));
    }
  }
  json::array gaps;
  for (const std::uint32_t gap : history.gaps()) {
    gaps.emplace_back(gap + unix_offset);
  }
  const Samples& samples = process.samples;
  return json::serialize(
      json::object{{"times", std::move(times)},
                   {"lines", std::move(lines)},
                   {"gaps", std::move(gaps)},
                   {"allocated_types", top_names(samples, collectors::allocated_bytes_by_type)},
                   {"exception_types", top_names(samples, collectors::exceptions_by_type)},
                   {"catching_methods", top_names(samples, collectors::exceptions_by_method)}});
}

}  // namespace clrtap::views
