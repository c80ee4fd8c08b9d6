#pragma once

#include <sys/types.h>

#include <map>

#include "base/files.hpp"
#include "incidents/job.hpp"
#include "sources/ctf/metadata.hpp"

namespace clrtap::incidents {

/// Where a whole packet lies in one of the relay's files.
struct RingPacket {
  int file = -1;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;  // Without padding.
  Nanos begin = 0;
  Nanos end = 0;
  std::uint64_t events_discarded = 0;

  [[nodiscard]] std::string read() const;
};

/// The packets of one user in one session. Times are on the clock of the daemon's events.
struct RingTrace {
  std::filesystem::path name;  // Such as ust/uid/1000/64-bit.
  std::string metadata_text;
  ctf::Metadata metadata;
  Nanos clock_shift = 0;  // What was added to the packets' own times.
  std::map<std::string, std::map<std::uint64_t, RingPacket>> streams;  // By sequence number.

  /// The time from which every stream is complete. The relay has overwritten older packets.
  [[nodiscard]] Nanos complete_since() const;
};

/// Holds one host's trace files open. The relay keeps a ring of files and unlinks the oldest to
/// make room, but a file that is open stays readable however fast that happens.
class PinnedRing {
 public:
  explicit PinnedRing(const Job& job) : job_{job} {}

  /// Opens the files that have appeared since the last call.
  void pin();
  /// The traces of the newest session that was running at the trigger. They refer to files that
  /// this object holds open.
  [[nodiscard]] std::vector<RingTrace> traces() const;

 private:
  struct Files {
    std::string metadata_text;
    bool is_full = false;
    std::map<ino_t, std::pair<std::string, FileDescriptor>> streams;
  };
  struct Session {
    std::filesystem::file_time_type created;
    std::map<std::filesystem::path, Files> traces;
  };

  static void pin_trace(const std::filesystem::path& folder, Files& files);
  [[nodiscard]] RingTrace index(const std::filesystem::path& name, const Files& files) const;

  const Job& job_;
  std::map<std::filesystem::path, Session> sessions_;
};

}  // namespace clrtap::incidents
