#include "views/documents.hpp"

#include <algorithm>
#include <boost/json.hpp>
#include <cmath>

#include "base/text.hpp"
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
  json::object labels;
  for (const auto* group : {&process.app_labels, &process.instance_labels}) {
    for (const auto& [name, value] : *group) {
      labels[name] = value;
    }
  }
  json::object facts;
  for (const metrics::Sample& sample : process.samples) {
    for (std::size_t index = 0;
         sample.metric->kind == metrics::Kind::info && index < sample.labels.size(); ++index) {
      if (!sample.labels[index].empty()) {
        facts[sample.metric->labels[index].name] = sample.labels[index];
      }
    }
  }
  json::object values;
  const Figures numbers = figures_of(process);
  for (std::size_t index = 0; index < figures.size(); ++index) {
    if (std::ranges::count(columns, figures[index].key, &Column::key) > 0) {
      values[figures[index].key] = number_or_null(numbers[index]);
    }
  }
  return {{"id", process.id},
          {"labels", std::move(labels)},
          {"facts", std::move(facts)},
          {"exited", process.exited},
          {"partial", total(process.samples, "dotnet_process_partly_instrumented") == 1},
          {"values", std::move(values)}};
}

/// The counts that are above zero, by the first label.
json::object counts_of(const Samples& own, std::string_view metric) {
  json::object counts;
  for (const metrics::Sample& sample : own) {
    if (sample.metric->name == metric && sample.value > 0) {
      counts[sample.labels.at(0)] = sample.value;
    }
  }
  return counts;
}

json::object pipeline_of(const Samples& own, const std::string& status) {
  const auto own_total = [&](std::string_view metric, Part part = Part::value) {
    return number_or_null(total(own, metric, part));
  };
  return {{"version", CLRTAP_VERSION},
          {"status", printable(status)},
          {"ready", total(own, "clrtap_ready") == 1},
          {"lag", own_total("clrtap_lag_seconds")},
          {"events", own_total("clrtap_events_total", Part::per_second)},
          {"gaps", counts_of(own, "clrtap_data_gaps_total")},
          {"lost_events", own_total("clrtap_lost_events_total")},
          {"dropped", counts_of(own, "clrtap_dropped_total")},
          {"untraced", own_total("clrtap_untraced_processes")},
          {"graphite_queue", own_total("clrtap_graphite_queue_points")},
          {"cpu", own_total("process_cpu_seconds_total", Part::per_second)},
          {"memory", own_total("process_resident_memory_bytes")}};
}

/// The busiest names of late, then those with the largest totals.
json::array top_names(const Samples& samples, std::string_view metric) {
  std::vector<const metrics::Sample*> named;
  for (const metrics::Sample& sample : samples) {
    if (sample.metric->name == metric && sample.value > 0) {
      named.push_back(&sample);
    }
  }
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
                          const std::vector<Incident>& incidents) {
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
  for (const Incident& incident : incidents) {
    incident_list.push_back({{"time", incident.unix_seconds},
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
  return json::serialize(json::object{
      {"times", std::move(times)},
      {"lines", std::move(lines)},
      {"gaps", std::move(gaps)},
      {"allocated_types", top_names(samples, "dotnet_gc_sampled_allocated_bytes_total")},
      {"exception_types", top_names(samples, "dotnet_exceptions_by_type_total")},
      {"catching_methods", top_names(samples, "dotnet_exceptions_by_method_total")}});
}

}  // namespace clrtap::views
