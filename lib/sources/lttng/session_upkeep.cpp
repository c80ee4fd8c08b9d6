#include "sources/lttng/session_upkeep.hpp"

#include "base/log.hpp"
#include "sources/lttng/live/central_watch.hpp"

namespace clrtap::lttng {
namespace {

constexpr Nanos ring_share_interval = 5 * second;
/// A scan that is older than this may have missed a pause.
constexpr Nanos max_scan_age = 5 * second;
/// How long a renewal for silent apps is put off while other apps are paused. A renewal makes the
/// session daemon wait for the paused apps, and new apps go uncounted meanwhile.
constexpr Nanos longest_wait_with_silent_apps = minute;

}  // namespace

SessionUpkeep::SessionUpkeep(EventLoop& loop, const Settings& settings, Health& health,
                             DeliveryCheck::Hooks hooks)
    : settings_{settings}, delivery_{loop, health, std::move(hooks)} {
  if (settings.is_sender()) {
    const HttpPoller::Target target{settings.central(), std::string{ring_share_path},
                                    settings.daemon_timeout, ring_share_interval};
    share_poller_.emplace(loop, target, [this](const auto& bytes, const auto& /*cause*/) {
      has_asked_for_share_ = true;
      ring_share_ = bytes ? std::strtoull(bytes->c_str(), nullptr, 10) : ring_share_;
    });
  }
}

void SessionUpkeep::scan_apps(std::function<RollCall::ReaderState()> reading,
                              std::function<void()> on_awaited_scan) {
  delivery_.step(std::move(reading), [this, notify = std::move(on_awaited_scan)] {
    users_seen_.merge(delivery_.roll().users());
    if (std::exchange(awaits_scan_, false)) {
      notify();
    }
  });
}

void SessionUpkeep::on_survey(Room measured, const std::optional<control::Channel>& channel,
                              SessionReader* session) {
  room_ = measured;
  room_.users = delivery_.roll().users().size();
  room_.ring = ring_share_ ? Space{*ring_share_} : room_.ring;
  if (channel && session != nullptr) {
    channel_ = *channel;
    session->context().ring_size = channel_.sizes.ring();
    if (room_.buffers) {
      room_.buffers->held =
          users_with_buffers(*session) * channel_.sizes.shared_memory_per_user(room_);
    }
  }
}

/// A sender reads no traces, so it counts the users that it has seen in /proc.
std::uint64_t SessionUpkeep::users_with_buffers(const SessionReader& session) const {
  return settings_.is_sender() ? users_seen_.size() : session.user_count();
}

void SessionUpkeep::on_new_session() {
  waits_for_paused_apps_ = false;
  surveys_without_streams_ = 0;
  users_seen_.clear();
  policy_.on_renewal(monotonic_now());
  delivery_.roll().on_new_session();
}

bool SessionUpkeep::can_size_first_session() {
  awaits_scan_ = !delivery_.knows_pauses(started_);
  return !awaits_scan_ && (has_asked_for_share_ || !settings_.is_sender());
}

void SessionUpkeep::check_room(const SessionReader& session) {
  // The relay announces a user's metadata and streams together, but a round can end between them.
  const bool lacks_streams = session.has_user_without_streams();
  surveys_without_streams_ = lacks_streams ? surveys_without_streams_ + 1 : 0;
  if (room_.buffers && room_.buffers->free < channel_.sizes.shared_memory_per_user(room_)) {
    delivery_.on_buffers_checked("/dev/shm has no room for another user's buffers");
  } else if (surveys_without_streams_ > 1) {
    delivery_.on_buffers_checked("LTTng could not make a user's buffers, as when /dev/shm is full");
  } else if (!lacks_streams) {
    delivery_.on_buffers_checked({});
  }
  const auto earlier = std::exchange(size_problems_, sizes_that_do_not_fit(settings_, room_));
  if (earlier.size() != size_problems_.size()) {
    std::ranges::for_each(size_problems_, [](const std::string& one) { log::error("{}", one); });
  }
}

bool SessionUpkeep::should_renew(const SessionReader& session, RenewalPolicy::Facts facts) {
  check_room(session);
  facts.sizes = channel_.sizes;
  facts.room = room_;
  facts.users_with_buffers = users_with_buffers(session);
  facts.has_silent_apps = surveys_without_streams_ > 1 || delivery_.roll().wants_new_session();
  const Nanos now = monotonic_now();
  const auto wish = policy_.wish(settings_, facts, now);
  if (!wish) {
    waits_for_paused_apps_ = false;
    return false;
  }
  const std::string_view reason = describe(wish->reason);
  if (!has_room_for_another_session()) {
    log::warning("a new session is needed, since {}, but /dev/shm has no room for one", reason);
    return false;
  }
  awaits_scan_ = !delivery_.knows_pauses(std::max(wish->since, saturating_sub(now, max_scan_age)));
  if (awaits_scan_) {
    return false;
  }
  const std::vector<App> paused = delivery_.roll().paused_apps();
  const bool can_wait = wish->reason != RenewalPolicy::Reason::silent_apps ||
                        elapsed(wish->since, now) < longest_wait_with_silent_apps;
  waits_for_paused_apps_ = !paused.empty() && can_wait;
  if (waits_for_paused_apps_) {
    log::warning("a new session is needed, since {}, but must wait while these are paused: {}",
                 reason, list_of(paused));
  } else {
    log::info("starting a new session, since {}", reason);
  }
  return !waits_for_paused_apps_;
}

bool SessionUpkeep::records_heartbeats() const {
  return std::ranges::count(channel_.tracepoints, bridge::heartbeat_tracepoint) > 0;
}

DeliveryReport SessionUpkeep::report(bool is_reading) const {
  return {.is_reading = is_reading,
          .apps = delivery_.roll().states(waits_for_paused_apps_),
          .buffer_problem = delivery_.buffer_problem(),
          .size_problems = size_problems_};
}

}  // namespace clrtap::lttng
