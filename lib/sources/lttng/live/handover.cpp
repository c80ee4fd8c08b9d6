#include "sources/lttng/live/handover.hpp"

#include "base/archive.hpp"

namespace clrtap::lttng {

void Handover::note(const clr::Event& event) {
  constexpr std::size_t max_threads = 1'000'000;
  const clr::Origin& origin = event.origin;
  if (origin.time >= end_ || first_uncounted_.size() >= max_threads) {
    return;
  }
  Nanos& first = first_uncounted_.try_emplace({origin.process, origin.thread}, end_).first->second;
  first = std::min(first, origin.time);
  if (std::holds_alternative<clr::RuntimeStart>(event.payload)) {
    newcomers_[origin.process] = origin.time;
  }
}

bool Handover::is_new(const clr::Origin& origin) const {
  if (newcomers_.contains(origin.process)) {
    return origin.time >= cut_;
  }
  const auto first = first_uncounted_.find({origin.process, origin.thread});
  return first != first_uncounted_.end() && origin.time >= first->second;
}

void Handover::persist(Archive& archive) {
  archive.fields(1, cut_, end_, first_uncounted_, newcomers_);
}

}  // namespace clrtap::lttng
