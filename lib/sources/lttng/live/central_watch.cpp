#include "sources/lttng/live/central_watch.hpp"

#include <utility>

namespace clrtap::lttng {

CentralWatch::CentralWatch(EventLoop& loop, const Settings& settings, const std::string& session,
                           std::function<void()> on_change)
    : SessionWatch{loop, std::move(on_change)},
      poller_{loop,
              {settings.central(), std::string{verdict::path} + session, settings.daemon_timeout,
               second},
              [this, place = "collector at " + settings.central().text() + ": "](
                  const auto& word, const auto& cause) {
                word ? on_verdict(*word) : enter(State::unreachable, place + cause);
              }} {}

void CentralWatch::on_verdict(std::string_view word) {
  // The central collector lists the relay's sessions once a second.
  constexpr Nanos time_to_be_listed = 3 * second;
  // After the network has been down, TCP may wait as long again, up to this, before it sends the
  // data that is held up. Until then the streams only seem stalled, and a new session would lose
  // that data.
  constexpr Nanos longest_backoff = 2 * minute;
  const Nanos now = monotonic_now();
  if (const Nanos silence = elapsed(std::exchange(last_answer_, now), now); silence > 2 * second) {
    trust_stalls_from_ = now + std::min(silence, longest_backoff) + (2 * second);
  }
  status_.is_drained = word == verdict::superseded;
  status_.advises_renewal = word == verdict::crowded;
  last_known_ = word == verdict::unknown ? last_known_ : now;

  if (word == verdict::reading || status_.advises_renewal ||
      (word == verdict::stalled && now < trust_stalls_from_)) {
    enter(State::reading);
  } else if (word == verdict::stalled) {
    enter(State::stalled);
  } else if (status_.is_drained) {
    enter(State::superseded, "the collector reads a later session under this host's name");
  } else if (word != verdict::unknown) {
    enter(State::connecting);
  } else if (elapsed(last_known_, now) > time_to_be_listed) {
    enter(State::ended, "the collector does not have the session");
  }
}

}  // namespace clrtap::lttng
