#include "export/graphite/graphite_slots.hpp"

#include <algorithm>
#include <set>

#include "base/archive.hpp"
#include "base/text.hpp"

namespace clrtap::exporters {

std::vector<GraphiteSlots::Placed> GraphiteSlots::assign(
    const std::vector<metrics::Subject>& subjects) {
  struct App {
    std::set<std::uint32_t> taken;
    std::size_t about_to_be_free = 0;
    std::uint32_t lowest_free = 0;
  };
  // Apps are told apart by their part of the path: two whose names differ only in punctuation share
  // a folder.
  std::map<std::pair<std::string, std::string>, App> apps;
  const auto app_of = [&](const metrics::Subject& subject) -> App& {
    return apps[{path_safe(subject.host), path_safe(subject.app)}];
  };

  std::map<std::uint64_t, std::uint32_t> kept;
  std::vector<Placed> placed;
  const auto place = [&](const metrics::Subject& subject, std::uint32_t slot) {
    App& app = app_of(subject);
    app.taken.insert(slot);
    placed.push_back({&subject, slot});
    kept[subject.id] = subject.complete ? done : slot;
  };

  std::vector<const metrics::Subject*> newcomers;
  for (const metrics::Subject& subject : subjects) {
    const auto known = slots_.find(subject.id);
    if (known == slots_.end()) {
      newcomers.push_back(&subject);
    } else if (known->second == done) {
      kept[subject.id] = done;
    } else {
      place(subject, known->second);
      app_of(subject).about_to_be_free += subject.exited ? 1 : 0;
    }
  }
  // Running processes choose first. Otherwise a brief one would leave its successor with a higher
  // slot for good.
  std::ranges::stable_partition(newcomers, [](const auto* subject) { return !subject->exited; });
  for (const metrics::Subject* subject : newcomers) {
    App& app = app_of(*subject);
    if (app.about_to_be_free > 0 && !subject->exited) {
      --app.about_to_be_free;
      continue;
    }
    while (app.taken.contains(app.lowest_free)) {
      ++app.lowest_free;
    }
    place(*subject, app.lowest_free);
  }
  slots_ = std::move(kept);
  return placed;
}

void GraphiteSlots::persist(Archive& archive) { archive.fields(1, slots_); }

}  // namespace clrtap::exporters
