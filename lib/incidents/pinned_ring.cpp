#include "incidents/pinned_ring.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "sources/ctf/packet_cut.hpp"
#include "sources/lttng/relay/relay_folders.hpp"
#include "sources/recording/metadata_file.hpp"

namespace clrtap::incidents {
namespace {

namespace fs = std::filesystem;

/// The relay's folder is usually in memory, and an unlinked file uses that memory while it is open.
/// Once a trace holds this much, no newer file is opened, and the incident's trace ends early.
constexpr std::uint64_t max_unlinked_bytes = std::uint64_t{128} * 1024 * 1024;

struct stat status_of(int file) {
  struct stat status{};
  ::fstat(file, &status);
  return status;
}

/// Adds a file's packets to `packets`, and stops at the first that is only half written.
void index_file(int file, const RingTrace& trace, std::map<std::uint64_t, RingPacket>& packets) {
  const auto size = static_cast<std::uint64_t>(status_of(file).st_size);
  try {
    for (std::uint64_t offset = 0; offset < size;) {
      const std::string bytes = read_at(file, offset, ctf::PacketHead::max_size);
      const ctf::PacketHead head{trace.metadata, bytes};
      if (head.content_size() > size - offset) {
        return;
      }
      packets[head.get("packet_seq_num")] = {file,
                                             offset,
                                             head.content_size(),
                                             head.get("timestamp_begin") + trace.clock_shift,
                                             head.get("timestamp_end") + trace.clock_shift,
                                             head.get("events_discarded")};
      offset += head.get("packet_size") / 8;
    }
  } catch (const BadData&) {
    return;
  }
}

}  // namespace

std::string RingPacket::read() const { return read_at(file, offset, size); }

Nanos RingTrace::complete_since() const {
  Nanos since = 0;
  for (const auto& [stream, packets] : streams) {
    if (!packets.empty() && packets.begin()->first != 0) {
      since = std::max(since, packets.begin()->second.begin);
    }
  }
  return since;
}

void PinnedRing::pin() {
  const std::string& wanted = job_.trigger.host;
  for (const fs::path& path : lttng::session_folders(job_.relay_directory, "")) {
    const bool is_local = path.filename().string().starts_with(job_.local_sessions);
    const std::string host = clean_name(path.parent_path().filename().string());
    if (wanted.empty() ? !is_local : is_local || host != wanted) {
      continue;
    }
    std::error_code gone;
    Session& session = sessions_.try_emplace(path, fs::last_write_time(path, gone)).first->second;
    for (const fs::path& folder : lttng::trace_folders(path)) {
      pin_trace(folder, session.traces[folder.lexically_relative(path)]);
    }
  }
}

void PinnedRing::pin_trace(const fs::path& folder, Files& files) {
  std::uint64_t unlinked = 0;
  for (const auto& [inode, stream] : files.streams) {
    const struct stat status = status_of(stream.second.get());
    unlinked += status.st_nlink == 0 ? static_cast<std::uint64_t>(status.st_size) : 0;
  }
  files.is_full = files.is_full || unlinked > max_unlinked_bytes;
  for (const fs::path& path :
       files.is_full ? std::vector<fs::path>{} : lttng::stream_files(folder)) {
    if (FileDescriptor file{::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC)}) {
      const ino_t inode = status_of(file.get()).st_ino;
      files.streams.try_emplace(inode, lttng::stream_of(path), std::move(file));
    }
  }
  try {
    files.metadata_text = recording::MetadataFile{folder}.text;
  } catch (const BadData&) {
    return;  // The session has just been removed, so the metadata read earlier is kept.
  }
}

RingTrace PinnedRing::index(const fs::path& name, const Files& files) const {
  RingTrace trace{.name = name, .metadata_text = files.metadata_text};
  trace.metadata.append_text(trace.metadata_text);
  if (!job_.trigger.host.empty()) {
    // A collector counts other hosts in Unix time.
    trace.clock_shift = std::strtoull(trace.metadata.clock().text("offset").c_str(), nullptr, 10);
  }
  for (const auto& [inode, stream] : files.streams) {
    index_file(stream.second.get(), trace, trace.streams[stream.first]);
  }
  return trace;
}

std::vector<RingTrace> PinnedRing::traces() const {
  std::multimap<fs::file_time_type, const Session*, std::greater<>> newest_first;
  for (const auto& [path, session] : sessions_) {
    newest_first.emplace(session.created, &session);
  }
  std::vector<RingTrace> newest;
  for (const auto& [created, session] : newest_first) {
    std::vector<RingTrace> traces;
    bool began_in_time = false;
    bool lasted = false;
    for (const auto& [name, files] : session->traces) {
      for (const auto& [stream, packets] : traces.emplace_back(index(name, files)).streams) {
        if (!packets.empty()) {
          began_in_time = began_in_time || packets.begin()->second.begin <= job_.trigger.time;
          lasted = lasted || packets.rbegin()->second.end >= job_.from;
        }
      }
    }
    if (began_in_time && lasted) {
      return traces;
    }
    if (newest.empty()) {
      newest = std::move(traces);
    }
  }
  return newest;
}

}  // namespace clrtap::incidents
