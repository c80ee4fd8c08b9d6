#include "incidents/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "incidents/summary.hpp"

namespace clrtap::incidents {
namespace {

constexpr int plot_width = 900;
constexpr int plot_height = 110;
constexpr int column_width = 2;
constexpr std::size_t processes_charted = 10;

constexpr std::string_view page_style = R"(
:root { color-scheme: light dark; font: 15px system-ui, sans-serif }
body { max-width: 66rem; margin: 2rem auto; padding: 0 1rem }
h3 { margin: 1rem 0 0; font-size: 1rem }
pre { white-space: pre-wrap }
svg { width: 100%; font-size: 12px; fill: currentColor }
line { stroke: #8884 }
.trigger { stroke: #d33; stroke-dasharray: 4 3 }
.gen0 { fill: #39c; color: #39c } .gen1 { fill: #c80; color: #c80 } .gen2 { fill: #d33; color: #d33 }
.heap { fill: #86c } .allocation { fill: #3a6 })";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    const bool is_markup = std::string_view{"<>&\"'"}.find(letter) != std::string_view::npos;
    html += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return html;
}

struct Bar {
  Nanos start = 0;
  Nanos length = 0;
  double value = 0;
  std::string_view style;
  std::string note;
};

class Chart {
 public:
  using Format = std::string (*)(double);
  Chart(Nanos from, Nanos until, Nanos trigger, Format format)
      : from_{from},
        span_{std::max<Nanos>(elapsed(from, until), 1)},
        zero_{trigger},
        format_{format} {}

  /// Only the tallest of the bars that start in one column is drawn.
  void add(Bar bar) {
    Bar& tallest = bars_[static_cast<int>(x(bar.start)) / column_width];
    top_ = std::max(top_, bar.value);
    if (bar.value >= tallest.value) {
      tallest = std::move(bar);
    }
  }

  [[nodiscard]] std::string html(std::string_view title) const {
    if (top_ <= 0) {
      return fmt::format("<h3>{}</h3><p>None in the trace.</p>\n", title);
    }
    std::string svg = fmt::format("<h3>{}</h3><svg viewBox='-90 -12 {} {}'>\n", title,
                                  plot_width + 115, plot_height + 34) +
                      axes();
    for (const auto& [column, bar] : bars_) {
      const double height = std::max(1.0, bar.value / top_ * plot_height);
      svg += fmt::format(
          "<rect class='{}' x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}'>"
          "<title>{} at {:+.3f} s{}</title></rect>\n",
          bar.style, x(bar.start), plot_height - height,
          std::max<double>(column_width, x(bar.start + bar.length) - x(bar.start)), height,
          format_(bar.value), offset(bar.start), bar.note);
    }
    return svg + fmt::format(
                     "<line class='trigger' x1='{0:.1f}' x2='{0:.1f}' y1='-8' y2='{1}'/>"
                     "</svg>\n",
                     x(zero_), plot_height);
  }

 private:
  [[nodiscard]] double offset(Nanos time) const {
    return in_seconds(elapsed(zero_, time)) - in_seconds(elapsed(time, zero_));
  }
  [[nodiscard]] double x(Nanos time) const {
    return std::min(1.0, in_seconds(elapsed(from_, time)) / in_seconds(span_)) * plot_width;
  }

  [[nodiscard]] std::string axes() const {
    std::string svg;
    for (const double share : {0.0, 0.5, 1.0}) {
      svg += fmt::format(
          "<line x2='{0}' y1='{1}' y2='{1}'/><text x='-6' y='{1}' dy='4' text-anchor='end'>{2}"
          "</text>\n",
          plot_width, (1 - share) * plot_height, format_(share * top_));
    }
    const int step = span_ > 2 * minute ? 60 : (span_ > 20 * second ? 5 : 1);
    for (int tick = static_cast<int>(std::ceil(offset(from_) / step)) * step;
         tick <= offset(from_ + span_); tick += step) {
      svg += fmt::format("<text x='{:.1f}' y='{}' text-anchor='middle'>{} s</text>\n",
                         (tick - offset(from_)) / in_seconds(span_) * plot_width, plot_height + 16,
                         tick);
    }
    return svg;
  }

  Nanos from_;
  Nanos span_;
  Nanos zero_;
  Format format_;
  double top_ = 0;
  std::map<int, Bar> bars_;
};

std::string charts_of(const Activity& activity, Nanos from, Nanos until, Nanos trigger) {
  Chart pauses{from, until, trigger, [](double span) { return fmt::format("{:.3f} ms", span); }};
  for (const collectors::Pause& pause : activity.pauses) {
    pauses.add({pause.end.time - pause.length, pause.length, in_seconds(pause.length) * 1000,
                pause.generation,
                fmt::format(": GC {}, {} {} {}", pause.number, pause.generation, pause.reason,
                            pause.kind)});
  }
  Chart heap{from, until, trigger, size_text};
  for (auto after = activity.heaps.begin(); after != activity.heaps.end(); ++after) {
    // A size holds until the next collection. Each bar reaches the first collection in a later
    // column, so that the chart has no holes.
    const auto next = activity.heaps.upper_bound(after->first + ((until - from) / 200));
    heap.add({after->first,
              elapsed(after->first, next == activity.heaps.end() ? until : next->first),
              static_cast<double>(after->second.size), "heap"});
  }
  Chart allocation{from, until, trigger, [](double rate) { return size_text(rate) + "/s"; }};
  for (const auto& [start, bytes] : activity.allocated) {
    allocation.add({start, Activity::step, static_cast<double>(bytes) / in_seconds(Activity::step),
                    "allocation"});
  }
  return pauses.html(
             "GC pauses: <span class='gen0'>gen0</span> <span class='gen1'>gen1</span> "
             "<span class='gen2'>gen2</span>") +
         heap.html("Heap after each collection") + allocation.html("Allocation");
}

}  // namespace

std::string timeline_html(const Trigger& trigger, const Excerpt& excerpt,
                          const std::map<clr::ProcessKey, Activity>& activities,
                          const std::string& summary) {
  std::string html = fmt::format(
      "<!doctype html>\n<html lang='en'><meta charset='utf-8'>\n"
      "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
      "style-src 'unsafe-inline'\">\n<title>{0}: {1}</title><style>{2}</style>\n"
      "<h1>{0}: {1}</h1>\n<p>Times count from the trigger, the dashed line. Point at a bar for "
      "its figures.</p>\n",
      escaped(printable(trigger.app)), name_of(trigger.measure), page_style);

  std::multimap<Nanos, clr::ProcessKey, std::greater<>> most_paused;
  for (const auto& [process, activity] : activities) {
    Nanos paused = 0;
    for (const collectors::Pause& pause : activity.pauses) {
      paused += pause.length;
    }
    most_paused.emplace(paused, process);
  }
  std::size_t charted = 0;
  for (const auto& [paused, process] : most_paused) {
    if (++charted > processes_charted) {
      html += fmt::format("<p>{} more processes paused for less time.</p>\n",
                          most_paused.size() - processes_charted);
      break;
    }
    html += fmt::format("<h2>pid {}</h2>\n", process.pid) +
            charts_of(activities.at(process), excerpt.from(), excerpt.until(), trigger.start());
  }
  return html + "<pre>" + escaped(summary) + "</pre>\n</html>\n";
}

}  // namespace clrtap::incidents
