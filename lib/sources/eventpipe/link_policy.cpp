#include "sources/eventpipe/link_policy.hpp"

namespace clrtap::eventpipe {
namespace {

/// How long the first sessions wait for an LTTng that is down.
constexpr Nanos lttng_patience = 8 * second;
/// A runtime would reconnect at once, so after a failure its idle connection is kept this long.
constexpr Nanos rest_after_failure = 10 * second;
/// To write netperf, a runtime looks at every thread of the session, ended or not, for each event.
constexpr std::size_t most_ended_threads_in_netperf = 200;

}  // namespace

bool LinkPolicy::should_wait(const sources::Advice& advice, bool is_lttng_down) const {
  // An ignored process should get no session at all. And only while LTTng is being read can the
  // first sessions show whether the process is set up for it.
  return advice.is_about_to_be_named ||
         (!advice.is_share_settled && is_lttng_down && elapsed(began_, clock_()) < lttng_patience);
}

std::optional<Plan> LinkPolicy::next_plan(sources::Share share, const Situation& situation) {
  const bool is_due = is_due_for_renewal(situation);
  if (is_due) {
    // At a sequence point, .NET 6 to 10 forget each ended thread without freeing it: 0.7 kB that
    // nothing gets back. Netperf has no such points, and its sessions free all when they stop.
    format_ = ipc::Format::netperf;
  }
  const auto mebibytes = static_cast<std::uint32_t>(settings_.buffer_size >> 20U);
  Plan plan = plan_for(share, families_, {mebibytes, situation.major_version, format_});
  return is_due || plan != situation.plan ? std::optional{std::move(plan)} : std::nullopt;
}

/// Both ends of a session keep a record of each thread that has ever written to it.
bool LinkPolicy::is_due_for_renewal(const Situation& situation) const {
  const std::size_t configured = settings_.renew_after_threads;
  const std::size_t limit = format_ == ipc::Format::netperf
                                ? std::min(configured, most_ended_threads_in_netperf)
                                : configured;
  if (situation.writers < limit) {
    return false;
  }
  // Where /proc is hidden, living threads pass for ended ones, so a low limit would renew without
  // end.
  const auto living = situation.count_living_threads();
  return situation.writers >= (living ? limit + *living : configured);
}

void LinkPolicy::on_end(bool has_failed) {
  spent_at_ = clock_() + (has_failed ? rest_after_failure : second);
}

}  // namespace clrtap::eventpipe
