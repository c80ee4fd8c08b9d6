#include "sources/eventpipe/link_policy.hpp"

namespace clrtap::eventpipe {
namespace {

/// How long the first sessions wait for an LTTng that is down.
constexpr Nanos max_lttng_wait = 8 * second;
/// After a failure, the runtime's idle connection is kept this long before a new link starts.
/// Closing it would only make the runtime reconnect at once.
constexpr Nanos rest_after_failure = 10 * second;
/// A netperf session is renewed once this many of its threads have ended, because for each event
/// the runtime scans all the session's threads, ended or not.
constexpr std::size_t most_ended_threads_in_netperf = 200;

}  // namespace

bool LinkPolicy::should_wait(const sources::Advice& advice, bool is_lttng_down) const {
  // Wait for the name, because an ignored process must get no session. Wait for LTTng, because the
  // first sessions show whether the process is set up for LTTng only while LTTng is being read.
  return advice.is_about_to_be_named ||
         (!advice.is_share_settled && is_lttng_down && elapsed(began_, clock_()) < max_lttng_wait);
}

std::optional<Plan> LinkPolicy::next_plan(sources::Share share, const Situation& situation) {
  const bool is_due = is_due_for_renewal(situation);
  if (is_due) {
    // Renewed sessions use netperf to avoid a leak. At each nettrace sequence point, .NET 6 to 10
    // leak 0.7 kB per ended thread. Netperf has no sequence points, and frees everything when the
    // session stops.
    format_ = ipc::Format::netperf;
  }
  const auto mebibytes = static_cast<std::uint32_t>(settings_.buffer_size >> 20U);
  Plan plan = plan_for(share, families_, {mebibytes, situation.major_version, format_});
  return is_due || plan != situation.plan ? std::optional{std::move(plan)} : std::nullopt;
}

/// Whether too many of a session's threads have ended. Both the runtime and clrtap keep a record of
/// each thread that ever wrote to a session, until the session is replaced.
bool LinkPolicy::is_due_for_renewal(const Situation& situation) const {
  const std::size_t configured = settings_.renew_after_threads;
  const std::size_t limit = format_ == ipc::Format::netperf
                                ? std::min(configured, most_ended_threads_in_netperf)
                                : configured;
  if (situation.writers < limit) {
    return false;
  }
  // If /proc is hidden, running threads count as ended, so a low limit would renew sessions
  // endlessly.
  const auto living = situation.count_living_threads();
  return situation.writers >= (living ? limit + *living : configured);
}

void LinkPolicy::on_end(bool has_failed) {
  spent_at_ = clock_() + (has_failed ? rest_after_failure : second);
}

}  // namespace clrtap::eventpipe
