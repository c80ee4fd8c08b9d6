#pragma once

#include <map>

#include "clr/event.hpp"

namespace clrtap::lttng {

/// Decides which events count while two sessions overlap, so that each counts exactly once.
///
/// The cut is the instant at which counting passes to the new session. It is not enough by itself:
/// each session stamps its own copy of an event, the old one
/// first, so an event can fall on both sides. The old session counts up to the cut, and notes when
/// each thread next fired. The new one counts that thread's events from then on.
class Handover {
 public:
  /// How far past the cut the old session is read.
  static constexpr Nanos overlap = 200 * millisecond;

  Handover() = default;
  /// Both sessions must be recording by `cut`.
  explicit Handover(Nanos cut) : cut_{cut}, end_{cut + overlap} {}

  /// `never` if there is no handover.
  [[nodiscard]] Nanos cut() const { return cut_; }
  /// Zero if there is no handover.
  [[nodiscard]] Nanos end() const { return end_; }

  /// Takes each of the old session's events from the cut on. None of them is counted.
  void note(const clr::Event& event);
  /// Whether an event of the new session, from before end(), was not counted in the old one.
  [[nodiscard]] bool is_new(const clr::Origin& origin) const;
  void persist(Archive& archive);

 private:
  Nanos cut_ = never;
  Nanos end_ = 0;
  std::map<std::pair<clr::ProcessKey, std::uint32_t>, Nanos> first_uncounted_;
  /// Processes that began after the cut. Nothing of theirs was counted, and having met both
  /// sessions at once they may stamp the new copy first.
  std::map<clr::ProcessKey, Nanos> newcomers_;
};

}  // namespace clrtap::lttng
