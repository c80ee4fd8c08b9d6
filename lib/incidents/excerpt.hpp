#pragma once

#include <functional>

#include "incidents/pinned_ring.hpp"

namespace clrtap::incidents {

/// The part of the relay's files that an incident keeps: the traces that contain its process, cut
/// to the time around its trigger.
class Excerpt {
 public:
  /// Takes the job's span of time, shortened to what the relay still has and to half of
  /// `incidents.max_size`.
  Excerpt(std::vector<RingTrace> traces, const Job& job);

  [[nodiscard]] bool empty() const { return traces_.empty(); }
  [[nodiscard]] Nanos from() const { return from_; }
  [[nodiscard]] Nanos until() const { return until_; }

  /// The events of the incident's process, stream by stream.
  void for_each_event(const std::function<void(const clr::Event&)>& visit) const;
  /// Writes the excerpt as CTF, in LTTng's folder layout. Throws std::system_error.
  void write(const std::filesystem::path& folder) const;

 private:
  [[nodiscard]] bool overlaps(const RingPacket& packet) const {
    return packet.end >= from_ && packet.begin <= until_;
  }
  void read(const RingTrace& trace, const std::function<void(const clr::Event&)>& visit) const;
  void narrow_to(std::uint64_t bytes, Nanos centre);

  std::vector<RingTrace> traces_;
  clr::ProcessKey process_;
  Nanos from_;
  Nanos until_;
};

}  // namespace clrtap::incidents
