#include "sources/eventpipe/discovery.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "inspect/naming.hpp"

namespace clrtap::eventpipe {

std::optional<Attachable> find_attachable(const inspect::Procfs& procfs, std::uint32_t pid,
                                          const std::vector<inspect::Match>& rules) {
  const auto folder = procfs.temporary_folder(pid);
  const auto usage = folder ? procfs.usage(pid) : std::nullopt;
  const auto key = usage ? procfs.key_of(pid) : std::nullopt;
  if (!key) {
    return std::nullopt;
  }
  const std::filesystem::path socket =
      *folder / fmt::format("dotnet-diagnostic-{}-{}-socket", key->pid, usage->start_ticks);
  if (::access(socket.c_str(), W_OK) != 0) {
    return std::nullopt;
  }
  const inspect::Description description = procfs.describe(pid);
  inspect::Traits traits = inspect::traits_of(description);
  const auto holds = [&](const inspect::Match& rule) { return rule.holds_for(traits); };
  const auto may_hold = [&](const inspect::Match& rule) {
    return rule.holds_apart_from_user(traits);
  };
  // A user lookup can hang too, so it is done only if the result depends on it.
  if (std::ranges::none_of(rules, holds) && std::ranges::any_of(rules, may_hold)) {
    traits.user = inspect::try_user_name(description.user).value_or("");
  }
  if (std::ranges::none_of(rules, holds)) {
    return std::nullopt;
  }
  return Attachable{socket, description.user};
}

}  // namespace clrtap::eventpipe
