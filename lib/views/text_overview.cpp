#include <fmt/format.h>

#include <boost/json.hpp>

#include "base/text.hpp"
#include "views/text_table.hpp"

namespace clrtap::views {
namespace {

std::string safe_text(const boost::json::value& text) { return printable(text.as_string()); }

std::optional<double> number_at(const boost::json::value& object, std::string_view key) {
  const boost::json::value* value = object.as_object().if_contains(key);
  return value != nullptr && value->is_number() ? std::optional{value->to_number<double>()}
                                                : std::nullopt;
}

Overview::Row parse_row(const boost::json::value& process) {
  const auto& labels = process.at("labels").as_object();
  Overview::Row row{.app = safe_text(labels.at("app")),
                    .pid = safe_text(labels.at("pid")),
                    .exited = process.at("exited").as_bool()};
  if (labels.contains("host")) {
    row.app += "@" + safe_text(labels.at("host"));
  }
  for (std::size_t index = 0; index < columns.size(); ++index) {
    row.values[index] = number_at(process.at("values"), columns[index].key);
  }
  return row;
}

std::string summarize(const boost::json::value& pipeline) {
  double gaps = 0;
  for (const auto& reason : pipeline.at("gaps").as_object()) {
    gaps += reason.value().to_number<double>();
  }
  std::string summary = "clrtap is " + safe_text(pipeline.at("status"));
  if (const auto lag = number_at(pipeline, "lag")) {
    summary += fmt::format(", lag {:.1f} s", *lag);
  }
  if (const auto events = number_at(pipeline, "events")) {
    summary += fmt::format(", {:.0f} events/s", *events);
  }
  summary += fmt::format(", data gaps: {:.0f}", gaps);
  if (const auto untraced = number_at(pipeline, "untraced"); untraced > 0) {
    summary += fmt::format(", untraced: {:.0f} (see clrtap doctor)", *untraced);
  }
  return summary;
}

}  // namespace

Overview Overview::parse(std::string_view text) {
  try {
    const boost::json::value document = boost::json::parse(text);
    Overview overview{.summary = summarize(document.at("pipeline"))};
    for (const boost::json::value& process : document.at("processes").as_array()) {
      overview.rows.push_back(parse_row(process));
    }
    return overview;
  } catch (const std::exception&) {
    throw std::runtime_error{"the answer is not clrtap's list of processes"};
  }
}

}  // namespace clrtap::views
