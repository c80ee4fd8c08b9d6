#include "lttng/ring_trimmer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "lttng/relay_folders.hpp"
#include "lttng/viewer_wire.hpp"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "support/log.hpp"

namespace clrtap::lttng {
namespace {

/// When a file's first packet began, which no step of the wall clock changes, or `never` if that
/// packet is still arriving. The index's form is in src/common/index/ctf-index.hpp of lttng-tools.
Nanos first_time_in(const std::filesystem::path& file) {
  constexpr std::size_t time_at = 16 + 24;  // The header; the entry's offset and two sizes.
  constexpr std::size_t size = time_at + sizeof(wire::U64);
  const auto index = read_file(file.parent_path() / "index" / (file.filename() += ".idx"), size);
  return index && index->size() == size ? Nanos{load<wire::U64>(index->data() + time_at)} : never;
}

}  // namespace

RingTrimmer::Version RingTrimmer::version_of(const struct stat& status) {
  return {status.st_ino, status.st_size,
          (static_cast<Nanos>(status.st_mtim.tv_sec) * second) +
              static_cast<Nanos>(status.st_mtim.tv_nsec)};
}

/// Those that have data, but for each stream's newest. That one shows an incident that the stream
/// was whole, however long it has been quiet.
std::map<std::filesystem::path, RingTrimmer::Version> RingTrimmer::finished_files(
    const std::filesystem::path& trace) {
  std::map<std::filesystem::path, Version> files;
  std::map<std::string, std::pair<Nanos, std::filesystem::path>> newest;
  for (const std::filesystem::path& path : stream_files(trace)) {
    if (struct stat status{}; ::lstat(path.c_str(), &status) == 0 && status.st_size > 0) {
      files[path] = version_of(status);
      auto& latest = newest[stream_of(path)];
      latest = std::max(latest, {first_time_in(path), path});
    }
  }
  for (const auto& [stream, latest] : newest) {
    files.erase(latest.second);
  }
  return files;
}

void RingTrimmer::trim(const std::filesystem::path& relay_directory, const std::string& session,
                       Nanos needed_since, Nanos now) {
  std::map<std::filesystem::path, Finished> kept;
  for (const std::filesystem::path& folder : session_folders(relay_directory, session)) {
    for (const std::filesystem::path& trace : trace_folders(folder)) {
      for (const auto& [path, version] : finished_files(trace)) {
        const auto known = finished_.find(path);
        const bool is_same = known != finished_.end() && known->second.version == version;
        kept[path] = {version, is_same ? known->second.since : now};
      }
    }
  }
  finished_ = std::move(kept);

  for (const auto& [path, finished] : finished_) {
    if (finished.since >= std::min(needed_since, now)) {
      continue;
    }
    // Checked again through the descriptor: the relay may have just reused the file's place.
    const FileDescriptor file{::open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
    struct stat status{};
    if (!file || ::fstat(file.get(), &status) != 0 ||
        (version_of(status) == finished.version && ::ftruncate(file.get(), 0) != 0)) {
      log::debug("cannot empty {}: {}", path.string(), std::generic_category().message(errno));
    }
  }
}

}  // namespace clrtap::lttng
