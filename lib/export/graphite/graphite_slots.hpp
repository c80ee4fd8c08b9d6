#pragma once

#include <map>
#include <vector>

#include "metrics/snapshot.hpp"

namespace clrtap {
class Archive;
}

namespace clrtap::exporters {

/// Gives each process the lowest number that is free among its app's processes on its host, so that
/// a restart continues the same whisper files. A process keeps its slot until one flush has carried
/// its final values.
class GraphiteSlots {
 public:
  struct Placed {
    const metrics::Subject* subject;
    std::uint32_t slot;
  };

  /// The subjects to write in this flush. A new process is left out for a flush or two if that lets
  /// it take the slot of one that has just exited.
  std::vector<Placed> assign(const std::vector<metrics::Subject>& subjects);
  void persist(Archive& archive);

 private:
  static constexpr std::uint32_t done = ~std::uint32_t{0};
  std::map<std::uint64_t, std::uint32_t> slots_;  // By subject.
};

}  // namespace clrtap::exporters
