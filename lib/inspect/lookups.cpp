#include "inspect/lookups.hpp"

#include "inspect/naming.hpp"

namespace clrtap::inspect {
namespace {

constexpr Nanos user_lookup_interval = 2 * second;
constexpr std::size_t max_remembered_users = 4096;

}  // namespace

void Lookups::describe(std::uint32_t pid, std::uint64_t start_ticks,
                       std::function<void(std::optional<Description>)> done) {
  const auto read = [procfs = procfs_, pid, start_ticks]() -> std::optional<Description> {
    Description description = procfs.describe(pid);
    const auto usage = procfs.usage(pid);
    if (usage && usage->start_ticks != start_ticks) {
      return std::nullopt;
    }
    return description;
  };
  describers_.run(pid, read, std::move(done));
}

std::optional<std::string> Lookups::user_name(std::uint32_t user) {
  if (users_.size() >= max_remembered_users && !users_.contains(user)) {
    users_.erase(users_.begin());
  }
  User& known = users_[user];
  if (monotonic_now() >= known.ask_again_at && !user_finders_.is_busy_with(user)) {
    // A cached name stays in use during the lookup. A cached number, which meant "no such user",
    // does not, because the user may have been created since.
    if (known.name == std::to_string(user)) {
      known.name.reset();
    }
    user_finders_.run(
        user, [user] { return try_user_name(user); },
        [this, user](const std::optional<std::string>& name) {
          User& answered = users_[user];
          answered.ask_again_at = monotonic_now() + user_lookup_interval;
          if (name) {
            answered.name = name;
            on_user_found();
          }
        });
  }
  return known.name;
}

}  // namespace clrtap::inspect
