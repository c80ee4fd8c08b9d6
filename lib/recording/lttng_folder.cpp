#include "recording/lttng_folder.hpp"

#include <queue>

#include "recording/lane.hpp"
#include "support/bytes.hpp"

namespace clrtap::recording {
namespace {

constexpr std::uint64_t events_between_reports = 16384;

}  // namespace

void read_lttng_folder(const std::filesystem::path& root, Replay& replay) {
  const babeltrace::CtfPlugin plugin;
  auto traces = open_traces(plugin, root, replay);

  std::vector<Lane> lanes;
  using Turn = std::pair<Nanos, std::size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (auto& [identity, opened] : traces) {
    for (babeltrace::Stream& stream : opened.trace->streams()) {
      if (lanes.emplace_back(opened, stream, replay).advance()) {
        turns.emplace(lanes.back().time(), lanes.size() - 1);
      }
    }
  }

  bool has_clr_events = false;
  std::uint64_t events = 0;
  while (!turns.empty()) {
    const std::size_t index = turns.top().second;
    turns.pop();
    Lane& lane = lanes[index];
    const Nanos others = turns.empty() ? never : turns.top().first;
    bool has_more = true;
    while (has_more && lane.time() <= others) {
      events += lane.is_at_event() ? 1 : 0;
      has_clr_events = lane.deliver() || has_clr_events;
      has_more = lane.advance();
      if (events == events_between_reports) {
        replay.on_read(std::exchange(events, 0));
      }
    }
    if (has_more) {
      turns.emplace(lane.time(), index);
    }
  }
  replay.on_read(events);
  if (!has_clr_events) {
    throw BadData{
        "it has no CLR events; record DotNETRuntime:* from an app started with `clrtap exec`"};
  }
}

}  // namespace clrtap::recording
