#include "sources/lttng/renewal_policy.hpp"

#include <algorithm>
#include <array>

namespace clrtap::lttng {
namespace {

/// The replaced session needs this long to give its memory back.
constexpr Nanos time_to_free = 2 * second;
/// The wait between renewals for silent apps doubles from the first of these to the second. An
/// app's heartbeat needs the first to arrive in a new session.
constexpr Nanos min_silence_backoff = 10 * second;
constexpr Nanos max_silence_backoff = 10 * minute;
/// Room for a larger session must have lasted this long.
constexpr Nanos time_before_growing = minute;

/// Once this many users have left, a renewal frees their buffers after `patience_with_many`.
constexpr std::uint64_t many_users = 4;
constexpr Nanos patience_with_many = 4 * second;
/// With fewer, the renewal waits this long, and happens once in `tidying_interval` at most. A
/// renewal discards the past events that an incident would save, and a cron job's user comes and
/// goes all day.
constexpr Nanos patience_with_some = 2 * minute;
constexpr Nanos tidying_interval = 60 * minute;

/// How long `condition` has been true without a break. `since` keeps the start between calls.
Nanos time_held(bool condition, Nanos& since, Nanos now) {
  since = condition ? std::min(since, now) : never;
  return elapsed(since, now);
}

}  // namespace

std::optional<RenewalPolicy::Wish> RenewalPolicy::wish(const Settings& settings, const Facts& facts,
                                                       Nanos now) {
  const std::optional<Reason> found = reason(settings, facts, now);
  wish_ = found ? std::optional{Wish{*found, wish_ ? wish_->since : now}} : std::nullopt;
  return wish_;
}

std::optional<RenewalPolicy::Reason> RenewalPolicy::reason(const Settings& settings,
                                                           const Facts& facts, Nanos now) {
  const Nanos age = elapsed(renewed_at_, now);
  const bool users_left = have_users_left(facts, now);
  const Nanos too_small_for =
      time_held(is_too_small(facts.sizes, settings, facts.room), too_small_since_, now);
  if (!facts.has_silent_apps && !facts.central_asks && age > min_silence_backoff) {
    silence_backoff_ = 0;
  }
  if (facts.has_silent_apps && age >= silence_backoff_) {
    return Reason::silent_apps;
  }
  if (age > time_to_free && is_too_large(facts.sizes, settings, facts.room)) {
    return Reason::too_large;
  }
  if (facts.files_removed) {
    return Reason::files_removed;
  }
  if (facts.config_changed) {
    return Reason::config_changed;
  }
  // The central collector may be asking for a user without buffers, which a new session need not
  // cure.
  if (facts.central_asks && age > std::max(time_to_free, silence_backoff_)) {
    return Reason::central_asks;
  }
  if (users_left) {
    return Reason::users_left;
  }
  return too_small_for >= time_before_growing ? std::optional{Reason::too_small} : std::nullopt;
}

bool RenewalPolicy::have_users_left(const Facts& facts, Nanos now) {
  const std::uint64_t without_apps = saturating_sub(facts.users_with_buffers, facts.room.users);
  hidden_users_ = std::min(hidden_users_.value_or(without_apps), without_apps);
  const std::uint64_t left = without_apps - *hidden_users_;
  // Where a few users' buffers are a large part of /dev/shm, they count as many.
  const Room& room = facts.room;
  const bool are_many =
      left >= many_users ||
      (room.buffers && left * facts.sizes.shared_memory_per_user(room) > room.buffers->free / 4);
  const Nanos many_for = time_held(are_many, many_left_since_, now);
  const Nanos some_for = time_held(left > 0, some_left_since_, now);
  return many_for >= patience_with_many || (some_for >= patience_with_some && now >= next_tidying_);
}

void RenewalPolicy::on_renewal(Nanos now) {
  if (wish_ && (wish_->reason == Reason::silent_apps || wish_->reason == Reason::central_asks)) {
    silence_backoff_ = std::clamp(2 * silence_backoff_, min_silence_backoff, max_silence_backoff);
  }
  if (elapsed(some_left_since_, now) >= patience_with_some) {
    next_tidying_ = now + tidying_interval;
  }
  wish_.reset();
  renewed_at_ = now;
  too_small_since_ = some_left_since_ = many_left_since_ = never;
  hidden_users_.reset();
}

std::string_view describe(RenewalPolicy::Reason reason) {
  constexpr auto words = std::to_array<std::string_view>(
      {"the events of some apps cannot arrive", "this one is too large for the room that is left",
       "the files of this one have been removed", "the config has changed",
       "the collector has seen users come, or one without buffers",
       "users have left and their buffers can be freed", "there is room for a larger one"});
  return words.at(static_cast<std::size_t>(reason));
}

}  // namespace clrtap::lttng
