#include "replay/report.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "base/text.hpp"
#include "collectors/process_metrics.hpp"

namespace clrtap::replay {
namespace {

constexpr std::size_t names_shown = 10;

std::string as_count(double count) { return fmt::format("{:.0f}", count); }
std::string as_span(double seconds) { return fmt::format("{:.3f} ms", seconds * 1000); }

std::string as_bytes(double bytes) {
  return bytes < 1e3 ? fmt::format("{:.0f} B", bytes) : size_text(bytes);
}

std::string as_instant(Nanos time) {
  return fmt::format("{:%F %T}.{:03}", fmt::gmtime(static_cast<std::time_t>(time / second)),
                     time % second / millisecond);
}

class ProcessReport {
 public:
  ProcessReport(const metrics::Subject& process, const History& history)
      : process_{process},
        history_{history},
        seconds_{in_seconds(elapsed(history.first_event, history.last_event))} {}

  std::string text() && {
    heading();
    collections();
    pauses();
    if (total_line("Allocated", collectors::allocated_bytes, as_bytes)) {
      ranking("by type (sampled)", collectors::allocated_bytes_by_type, as_bytes);
    }
    if (total_line("Exceptions", collectors::exceptions, as_count)) {
      ranking("by type", collectors::exceptions_by_type, as_count);
      ranking("by catching method", collectors::exceptions_by_method, as_count);
    }
    if (total_line("Lock contentions", collectors::contentions, as_count)) {
      if (const auto wait = total(process_.samples, collectors::contention_time); wait > 0) {
        text_ += fmt::format("    waited {} in all\n", as_span(*wait));
      }
    }
    return std::move(text_);
  }

 private:
  using Format = std::string (*)(double);

  void heading() {
    text_ += printable(process_.app);
    for (const auto& [name, value] : process_.instance_labels) {
      text_ += fmt::format(", {} {}", name, value);
    }
    text_ += ", on " + printable(process_.host);
    for (const auto& [name, value] : process_.facts()) {
      text_ += fmt::format(", {} {}", name, printable(value));
    }
    text_ +=
        fmt::format("\n  Seen for {:.3f} s from {}\n", seconds_, as_instant(history_.first_event));
  }

  /// Prints a metric's total and rate. Returns false if the metric was not recorded.
  bool total_line(std::string_view title, const metrics::Metric& metric, Format format) {
    const auto sum = total(process_.samples, metric);
    text_ += fmt::format("  {}: {}", title, sum ? format(*sum) : "not recorded");
    if (sum > 0 && seconds_ > 0) {
      const double rate = *sum / seconds_;
      text_ +=
          fmt::format(" ({}/s)", format == as_count ? fmt::format("{:.2f}", rate) : format(rate));
    }
    text_ += '\n';
    return sum.has_value();
  }

  /// Prints all of a metric's series on one line, in the declared order of their labels.
  void breakdown(std::string_view title, const metrics::Metric& metric, Format format) {
    std::string line;
    for (const metrics::Sample* sample : series_of(process_.samples, metric)) {
      line += fmt::format("{}{} {}", line.empty() ? "" : ", ", sample->labels.front(),
                          format(sample->value));
    }
    text_ += line.empty() ? "" : fmt::format("    {}: {}\n", title, line);
  }

  /// Prints a metric's 10 largest series, one per line, and how many more there are.
  void ranking(std::string_view title, const metrics::Metric& metric, Format format) {
    auto ranked = series_of(process_.samples, metric);
    std::erase_if(ranked, [](const metrics::Sample* sample) { return sample->value == 0; });
    std::ranges::stable_sort(ranked, std::greater{}, &metrics::Sample::value);
    text_ += ranked.empty() ? "" : fmt::format("    {}:\n", title);
    for (std::size_t rank = 0; rank < std::min(ranked.size(), names_shown); ++rank) {
      text_ += fmt::format("    {:>12} ", format(ranked[rank]->value));
      for (const std::string& label : ranked[rank]->labels) {
        text_ += " " + printable(label);
      }
      text_ += '\n';
    }
    if (ranked.size() > names_shown) {
      text_ += fmt::format("    {:>12}  and {} more\n", "", ranked.size() - names_shown);
    }
  }

  void collections() {
    total_line("Garbage collections", collectors::collections, as_count);
    breakdown("by generation", collectors::collections, as_count);
    ranking("by reason and kind", collectors::collections_by_reason, as_count);
    breakdown("heap after the last", collectors::heap_size, as_bytes);
  }

  void pauses() {
    const auto quantiles = history_.pause_quantiles();
    if (!quantiles) {
      return;
    }
    const double paused = total(process_.samples, collectors::pause_time).value_or(0);
    text_ += fmt::format("  GC pauses: {}, {} in all, {:.2f}% of the time\n", history_.pauses,
                         as_span(paused), seconds_ > 0 ? paused / seconds_ * 100 : 0);
    text_ += fmt::format("    p50 {}, p99 {}, max {}\n", as_span(quantiles->p50),
                         as_span(quantiles->p99), as_span(quantiles->max));
    constexpr std::string_view row = "    {:>12}  {:>12}  {:<23}  {:>6}  {}\n";
    text_ += fmt::format(row, "longest", "to suspend", "began", "GC", "cause");
    for (const collectors::Pause& pause : history_.longest_pauses) {
      text_ += fmt::format(row, as_span(in_seconds(pause.length)),
                           as_span(in_seconds(pause.time_to_suspend)),
                           as_instant(pause.end.time - pause.length),
                           pause.number == 0 ? "-" : std::to_string(pause.number),
                           fmt::format("{} {} {}", pause.generation, pause.reason, pause.kind));
    }
  }

  const metrics::Subject& process_;
  const History& history_;
  double seconds_;
  std::string text_;
};

}  // namespace

std::string process_report(const metrics::Subject& process, const History& history) {
  return ProcessReport{process, history}.text();
}

std::string report_text(const Outcome& outcome) {
  const auto& processes = outcome.snapshot.subjects;
  std::string text = fmt::format("Events: {}. Processes: {}.", outcome.events, processes.size());
  if (outcome.first_event != never) {
    text += fmt::format(" From {} to {} UTC.", as_instant(outcome.first_event),
                        as_instant(outcome.last_event));
  }
  text += '\n';
  for (const std::string& warning : outcome.warnings) {
    text += "Warning: " + warning + '\n';
  }
  for (const metrics::Subject& process : processes) {
    text += '\n' + process_report(process, outcome.histories.at(process.id));
  }
  return text;
}

}  // namespace clrtap::replay
