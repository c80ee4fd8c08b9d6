#include "incidents/summary.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "base/text.hpp"

namespace clrtap::incidents {
namespace {

constexpr std::size_t types_shown = 10;

std::string amount_text(Measure measure, double amount) {
  switch (measure) {
    case Measure::gc_pause:
      return fmt::format("{:.3f} ms", amount * 1000);
    case Measure::paused_share:
      return fmt::format("{:.1f}%", amount * 100);
    case Measure::heap_size:
      return size_text(amount);
    case Measure::allocation_rate:
      return size_text(amount) + "/s";
    default:
      return fmt::format("{:.1f}/s", amount);
  }
}

std::string cause_text(const Trigger& trigger) {
  if (trigger.measure == Measure::capture) {
    return "clrtap capture";
  }
  return fmt::format("{} of {}, over {}{}", name_of(trigger.measure),
                     amount_text(trigger.measure, trigger.value),
                     amount_text(trigger.measure, trigger.limit),
                     trigger.pause ? "" : fmt::format(" for {:g} s", in_seconds(trigger.duration)));
}

std::string span_text(const Trigger& trigger, const Excerpt& excerpt) {
  if (excerpt.empty()) {
    return "none. The relay's folder (lttng.relay_directory) has no events of this process from "
           "that time: it was idle, is traced only through its diagnostics socket, or the relay "
           "writes elsewhere.";
  }
  if (excerpt.from() > trigger.start()) {
    return "starts after the trigger; raise lttng.ring_size or incidents.max_size to keep more";
  }
  return fmt::format("up to {:.1f} s before and {:.1f} s after",
                     in_seconds(trigger.start() - excerpt.from()),
                     in_seconds(elapsed(trigger.time, excerpt.until())));
}

std::string pause_text(const LongPause& pause, const Activity* activity) {
  const auto* heap = activity == nullptr ? nullptr : activity->heap_after(pause.number);
  const std::string unknown = "not in the trace";
  return fmt::format(
      "\nThe pause\n  Length: {}\n  Time to suspend: {}\n  GC number: {}\n  Generation: {}\n"
      "  Reason: {}\n  Kind: {}\n  Promoted: {}\n  Heap after: {}\n",
      amount_text(Measure::gc_pause, in_seconds(pause.length)),
      amount_text(Measure::gc_pause, in_seconds(pause.time_to_suspend)),
      pause.number == 0 ? "none" : std::to_string(pause.number), pause.generation, pause.reason,
      pause.kind, heap == nullptr ? unknown : size_text(static_cast<double>(heap->promoted)),
      heap == nullptr ? unknown : size_text(static_cast<double>(heap->size)));
}

std::string types_text(const Activity& activity) {
  std::vector<std::pair<std::string, std::uint64_t>> types{activity.allocated_in_lead_up.begin(),
                                                           activity.allocated_in_lead_up.end()};
  std::ranges::stable_sort(types, std::greater{}, [](const auto& type) { return type.second; });
  types.resize(std::min(types.size(), types_shown));
  std::string text = fmt::format("\nTop allocated types in the {} s before (sampled){}\n",
                                 Activity::lead_up / second, types.empty() ? ": none" : "");
  for (const auto& [type, bytes] : types) {
    text += fmt::format("  {:>10}  {}\n", size_text(static_cast<double>(bytes)), printable(type));
  }
  return text;
}

}  // namespace

std::string summary_text(const Trigger& trigger, const Excerpt& excerpt, const Activity* activity) {
  const Nanos time = trigger.start() + trigger.unix_offset;
  std::string text =
      fmt::format("Incident of {}{}\n  Time: {:%F %T}.{:03} UTC\n  Cause: {}\n  Trace: {}\n",
                  trigger.process.pid == 0
                      ? "all processes"
                      : fmt::format("{}, pid {}", printable(trigger.app), trigger.process.pid),
                  trigger.host.empty() ? "" : ", on " + printable(trigger.host),
                  fmt::gmtime(static_cast<std::time_t>(time / second)), time % second / millisecond,
                  cause_text(trigger), span_text(trigger, excerpt));
  text += trigger.pause ? pause_text(*trigger.pause, activity) : "";
  return text + (activity == nullptr ? "" : types_text(*activity));
}

}  // namespace clrtap::incidents
