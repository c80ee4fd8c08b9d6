#include "sources/recording/lttng_folder.hpp"

#include <queue>

#include "base/bytes.hpp"
#include "sources/recording/babeltrace_lanes.hpp"
#include "sources/recording/growth_limit.hpp"
#include "sources/recording/ust_lanes.hpp"

namespace clrtap::recording {
namespace {

using babeltrace::Folders;

constexpr std::uint64_t events_between_reports = 16384;

/// Finds the folders with a metadata file. Links to folders are not followed, which rules out
/// loops.
void find_traces(const std::filesystem::path& folder, Folders& found, Sink& sink) {
  sink.show_status("Looking for traces");
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    if (entry.path().filename() == "metadata" && entry.is_regular_file()) {
      found.push_back(folder);
    } else if (!entry.is_symlink() && entry.is_directory()) {
      try {
        find_traces(entry.path(), found, sink);
      } catch (const std::filesystem::filesystem_error& error) {
        sink.note_damage(entry.path().string() + " cannot be read: " + error.code().message());
      }
    }
  }
}

/// The traces at or below a folder, grouped by the decoder that reads them. Kernel traces are left
/// out.
struct FoundTraces {
  FoundTraces(const std::filesystem::path& root, Sink& sink) {
    Folders folders;
    find_traces(root, folders, sink);
    if (folders.empty()) {
      throw BadData{"it holds no LTTng trace: no folder in it has a metadata file"};
    }
    std::ranges::sort(folders);
    for (const std::filesystem::path& folder : folders) {
      sink.unless_unreadable(folder, [&] { add(folder, sink); });
    }
  }

  void add(const std::filesystem::path& folder, Sink& sink) {
    const MetadataFile file{folder};
    if (file.is_of_kernel()) {
      return;
    }
    if (file.is_written_by_lttng()) {
      ust.emplace_back(folder, file, sink);
    } else if (file.is_whole) {
      others.push_back(folder);
    } else {
      throw BadData{"its metadata is truncated or damaged"};
    }
  }

  std::list<UstFolder> ust;
  Folders others;
};

/// Delivers the lanes' events in time order, and passes the number of newly read events to
/// `on_read` every 16,384 events and at the end. Returns whether there was a CLR event.
bool merge(const Lanes& lanes, const std::function<void(std::uint64_t)>& on_read) {
  using Turn = std::pair<Nanos, std::size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (std::size_t index = 0; index < lanes.size(); ++index) {
    if (lanes[index]->advance()) {
      turns.emplace(lanes[index]->time(), index);
    }
    on_read(0);
  }

  bool has_clr_events = false;
  std::uint64_t events = 0;
  while (!turns.empty()) {
    const std::size_t index = turns.top().second;
    turns.pop();
    Lane& lane = *lanes[index];
    const Nanos others = turns.empty() ? never : turns.top().first;
    bool has_more = true;
    while (has_more && lane.time() <= others) {
      events += lane.is_at_event() ? 1 : 0;
      has_clr_events = lane.deliver() || has_clr_events;
      has_more = lane.advance();
      if (events == events_between_reports) {
        on_read(std::exchange(events, 0));
      }
    }
    if (has_more) {
      turns.emplace(lane.time(), index);
    }
  }
  on_read(events);
  return has_clr_events;
}

}  // namespace

void read_lttng_folder(const std::filesystem::path& root, Sink& sink) {
  FoundTraces traces{root, sink};
  std::optional<babeltrace::CtfPlugin> plugin;
  std::optional<GrowthLimit> limit;
  Lanes lanes;
  add_ust_lanes(traces.ust, sink, lanes);
  if (!traces.others.empty()) {
    limit.emplace();
    babeltrace::add_lanes(plugin.emplace(), traces.others, sink, lanes);
  }
  const bool has_clr_events = merge(lanes, [&](std::uint64_t events) {
    sink.on_read(events);
    if (limit) {
      limit->renew();
    }
  });
  if (!has_clr_events) {
    throw BadData{
        "it has no CLR events; record DotNETRuntime:* from an app started with `clrtap exec`"};
  }
}

}  // namespace clrtap::recording
