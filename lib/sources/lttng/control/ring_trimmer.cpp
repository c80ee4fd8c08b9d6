#include "sources/lttng/control/ring_trimmer.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/log.hpp"
#include "sources/lttng/relay/relay_folders.hpp"
#include "sources/lttng/relay/viewer_wire.hpp"

namespace clrtap::lttng {
namespace {

namespace fs = std::filesystem;

constexpr Nanos trim_interval = 5 * second;
constexpr Nanos space_interval = 500 * millisecond;

/// When a file's first packet began, or nothing if that packet is still arriving. The index's form
/// is in src/common/index/ctf-index.hpp of lttng-tools.
std::optional<Nanos> first_time_in(const fs::path& file) {
  constexpr std::size_t time_at = 16 + 24;  // After the header, an offset and two sizes.
  constexpr std::size_t size = time_at + sizeof(wire::U64);
  const auto index = read_file(file.parent_path() / "index" / (file.filename() += ".idx"), size);
  if (!index || index->size() < size) {
    return std::nullopt;
  }
  return Nanos{load<wire::U64>(index->data() + time_at)};
}

/// The relay may have just replaced the file, so its first time is checked again once it is open.
void empty_unless_replaced(const fs::path& path, Nanos first_time) {
  const FileDescriptor file{::open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0 ||
      (status.st_size > 0 && first_time_in(path) == first_time &&
       ::ftruncate(file.get(), 0) != 0)) {
    log::debug("cannot empty {}: {}", path.string(), std::generic_category().message(errno));
  }
}

void trim_trace(const fs::path& trace, Nanos needed_since) {
  std::map<std::string, std::map<Nanos, fs::path>> files_by_stream;
  for (const fs::path& path : stream_files(trace)) {
    std::error_code gone;
    if (const auto time = fs::is_empty(path, gone) ? std::nullopt : first_time_in(path)) {
      files_by_stream[stream_of(path)][*time] = path;
    }
  }
  for (const auto& [stream, files] : files_by_stream) {
    // A file's events all come before the next file's first packet.
    for (auto file = files.begin(), next = std::next(file);
         next != files.end() && next->first < needed_since; file = next++) {
      empty_unless_replaced(file->second, file->first);
    }
  }
}

}  // namespace

std::uint64_t trim_rings(const fs::path& relay_directory, const SessionTimes& needed_since) {
  std::uint64_t held = 0;
  for (const fs::path& folder : session_folders(relay_directory, any_session_prefix)) {
    // A folder's name is its session's name and a date, so it sorts just after the session's name.
    const auto after = needed_since.upper_bound(folder.filename());
    if (after != needed_since.begin() &&
        folder.filename().native().starts_with(std::prev(after)->first)) {
      for (const fs::path& trace : trace_folders(folder)) {
        trim_trace(trace, std::prev(after)->second);
      }
    }
    held += bytes_in_rings(folder);
  }
  return held;
}

RingTrimmer::RingTrimmer(EventLoop& loop, fs::path relay_directory, Needs needs)
    : relay_directory_{std::move(relay_directory)}, needs_{std::move(needs)}, thread_{loop} {
  loop.repeat([this] {
    step();
    return space_interval;
  });
}

void RingTrimmer::step() {
  if (thread_.busy()) {
    return;
  }
  // Any free space that has been used up since the latest trim is assumed to be in the rings.
  const std::uint64_t free = free_space(relay_directory_).value_or(0);
  const bool is_short = space_ && free < space_->total() / 2;
  if (monotonic_now() < next_trim_ && !(is_short && free < space_->free)) {
    return;
  }
  const auto space = std::make_shared<std::optional<Space>>();
  thread_.run(
      [space, directory = relay_directory_, needed_since = needs_(is_short)] {
        const std::uint64_t held = trim_rings(directory, needed_since);
        if (const auto free = free_space(directory)) {
          *space = Space{*free, held};
        }
      },
      [this, space](const std::string& /*error*/) {
        space_ = *space;
        next_trim_ = monotonic_now() + trim_interval;
      });
}

}  // namespace clrtap::lttng
