#include "collectors/exceptions.hpp"

#include "collectors/names.hpp"

namespace clrtap::collectors {

constexpr Metric exceptions{
    .name = "dotnet_exceptions_total",
    .graphite = "exceptions",
    .help = "Exceptions. Each rethrow, also by await, counts again (ExceptionCatchStart)."};

constexpr std::array by_error_type{Label{"error_type"}};
constexpr Metric exceptions_by_type{
    .name = "dotnet_exceptions_by_type_total",
    .graphite = "exceptions_by_type",
    .help = "Exceptions by full type name. Needs diagnostics, or a recording (ExceptionThrown).",
    .labels = by_error_type};

constexpr std::array by_method{Label{"method"}};
constexpr Metric exceptions_by_method{
    .name = "dotnet_exceptions_by_method_total",
    .graphite = "exceptions_by_method",
    .help = "Exceptions by the method that caught them (ExceptionCatchStart).",
    .labels = by_method};

ExceptionCollector::ExceptionCollector(const Settings& settings)
    : Collector{settings},
      total_{*this, exceptions},
      by_type_{*this, exceptions_by_type, type_label} {}

void ExceptionCollector::on(const Origin& origin, const clr::ExceptionThrown& thrown) {
  total_.add(origin.time);
  by_type_.add(origin.time, thrown.type, 1);
  in_flight_.put(origin.thread, true);
}

bool ExceptionCollector::is_by_type(const metrics::Sample& sample) {
  return sample.metric == &exceptions_by_type;
}

ExceptionsByMethodCollector::ExceptionsByMethodCollector(const Settings& settings)
    : Collector{settings}, by_method_{*this, exceptions_by_method, method_label} {}

}  // namespace clrtap::collectors
