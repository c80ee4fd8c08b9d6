#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/archive.hpp"

namespace clrtap::collectors {

/// Holds start events until their end events arrive, usually keyed by thread. Few are open at once,
/// but an end can be lost, so at 256 entries a new start evicts the oldest.
template <class Start>
class Pending {
 public:
  static constexpr std::size_t limit = 256;

  void put(std::uint64_t key, const Start& start) {
    take(key);
    if (starts_.size() >= limit) {
      starts_.erase(starts_.begin());
    }
    starts_.emplace_back(key, start);
  }

  Start* find(std::uint64_t key) {
    const auto found = position(key);
    return found == starts_.end() ? nullptr : &found->second;
  }

  std::optional<Start> take(std::uint64_t key) {
    const auto found = position(key);
    if (found == starts_.end()) {
      return std::nullopt;
    }
    const Start start = found->second;
    starts_.erase(found);
    return start;
  }

  [[nodiscard]] bool empty() const { return starts_.empty(); }
  void persist(Archive& archive) { archive.fields(1, starts_); }

 private:
  auto position(std::uint64_t key) {
    return std::ranges::find(starts_, key, &std::pair<std::uint64_t, Start>::first);
  }

  std::vector<std::pair<std::uint64_t, Start>> starts_;
};

}  // namespace clrtap::collectors
