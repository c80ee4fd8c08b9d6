#include "sources/recording/ust_lanes.hpp"

#include <algorithm>
#include <tuple>

#include "sources/recording/packet_file.hpp"
#include "sources/recording/packet_lane.hpp"

namespace clrtap::recording {
namespace {

/// Identifies a stream by its class and CPU. A file that does not give its CPU is treated as a
/// separate stream, identified by its path.
using StreamKey = std::tuple<std::uint64_t, std::optional<std::uint64_t>, std::string>;
/// The files of each stream. A ring of trace files or a rotation spreads a stream over several.
using Streams = std::map<StreamKey, std::vector<StreamFile>>;

void add_file(UstFolder& folder, const std::filesystem::path& path, Streams& streams) {
  const auto identity = PacketFile{folder.metadata(), path}.identify();
  if (!identity) {
    // The file has no valid packet. It still gets a lane, which reports the damage and the gap.
    streams[{0, std::nullopt, path}].push_back({.folder = &folder, .path = path});
  } else if (RecordDecoder& decoder = folder.decoder_for(identity->stream_class);
             decoder.has_clr_classes()) {
    const StreamKey key{identity->stream_class, identity->instance,
                        identity->instance ? "" : path.string()};
    streams[key].push_back({.folder = &folder,
                            .path = path,
                            .stream_class = &folder.metadata().stream_class(identity->stream_class),
                            .decoder = &decoder,
                            .begin_time = identity->begin_time});
  }
}

}  // namespace

void add_ust_lanes(std::list<UstFolder>& folders, Sink& sink, Lanes& lanes) {
  std::map<std::string, Streams> traces;
  for (UstFolder& folder : folders) {
    for (const std::filesystem::path& path : folder.stream_files()) {
      sink.unless_unreadable(path,
                             [&] { add_file(folder, path, traces[folder.trace_identity()]); });
    }
  }
  for (auto& [identity, streams] : traces) {
    const auto state = std::make_shared<TraceState>();
    for (auto& [key, files] : streams) {
      std::ranges::stable_sort(files, {}, &StreamFile::begin_time);
      lanes.push_back(std::make_unique<PacketLane>(state, std::move(files), sink));
    }
  }
}

}  // namespace clrtap::recording
