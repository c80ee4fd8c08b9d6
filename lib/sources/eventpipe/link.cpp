#include "sources/eventpipe/link.hpp"

#include "base/bytes.hpp"
#include "base/log.hpp"

namespace clrtap::eventpipe {
namespace {

constexpr Nanos tick_interval = 250 * millisecond;
/// After a failure. The runtime would reconnect at once, so its idle connection is kept until then.
constexpr Nanos retry_after = 10 * second;
/// The first session makes the app compile its counters' code, which an app that is set up for
/// LTTng reports there. This much of LTTng's stream without such an event means that it is not.
constexpr Nanos evidence_span = 2 * second;
/// How long to wait for LTTng itself, to become ready and then to deliver that span.
constexpr Nanos lttng_patience = 8 * second;
constexpr int info_attempts = 4;
/// To write netperf, a runtime looks at every thread of the session, ended or not, for each event.
constexpr std::size_t most_ended_threads_in_netperf = 200;

}  // namespace

Link::Link(asio::io_context& io, WorkerPool& workers, const Context& context, Peer peer,
           std::filesystem::path own_socket)
    : context_{context},
      channel_{io, workers, peer, std::move(own_socket)},
      sessions_{io, context, channel_},
      timer_{io} {}

Task<> Link::run(std::shared_ptr<Link> self) {
  const std::uint32_t pid = self->channel_.peer().pid;
  Nanos rest = retry_after;
  try {
    co_await self->serve();
    rest = second;
  } catch (const boost::system::system_error& error) {
    // Usually the process has exited. If it has not, the next link counts the gap.
    log::debug("diagnostics of pid {}: {}", pid, error.code().message());
    rest = second;
  } catch (const ipc::Refused& error) {
    self->context_.health.on_drop(Drop::diagnostics_refused, 1);
    log::warning("diagnostics of pid {}: {}", pid, error.what());
  } catch (const BadData& error) {
    self->context_.health.on_drop(Drop::diagnostics_bad_data, 1);
    log::warning("diagnostics of pid {}: {}", pid, error.what());
  }
  self->close();
  self->spent_at_ = monotonic_now() + rest;
}

void Link::close() {
  closed_ = true;
  channel_.cancel();
  sessions_.close();
}

Task<> Link::serve() {
  const bool supported = co_await is_supported();
  if (!supported) {
    co_return;
  }
  co_await identify();
  co_await await_name();
  int attempts_left = info_attempts;
  for (process::Process* known = running_process(); known != nullptr && !sessions_.any_has_ended();
       known = running_process()) {
    const Nanos now = monotonic_now();
    const bool is_due = is_due_for_renewal();
    if (is_due) {
      // At a sequence point, .NET 6 to 10 forget each ended thread without freeing it: 0.7 kB that
      // nothing gets back. Netperf has no such points, and its sessions free all when they stop.
      format_ = ipc::Format::netperf;
    }
    if (known->is_ignored()) {
      sessions_.close();
    } else if (Plan plan = plan_for(*known, now); is_due || plan != sessions_.plan()) {
      co_await follow(std::move(plan));
    } else if (info_.entry_assembly.empty() && attempts_left-- > 0) {
      co_await ask_process_info();
    }
    co_await tick();
    sessions_.flush_if_quiet(monotonic_now());
  }
  sessions_.check();
  // The last events of a process that has exited may still be on their way.
  for (int ticks = 0; ticks < 8 && !sessions_.all_have_ended(); ++ticks) {
    co_await tick();
  }
}

Task<> Link::follow(Plan plan) {
  const bool is_first = watched_since_ == never;
  const bool takes_all = plan.requests.front().role == Role::everything;
  const bool is_renewal = plan.requests == sessions_.plan().requests;
  const std::string what = is_renewal  ? fmt::format("renewal {}", ++renewals_)
                           : takes_all ? "a session now takes every event"
                                       : "sessions now add to LTTng's events";
  const std::function<void(Nanos)> on_cut = [this, is_first, takes_all](Nanos cut) {
    // Not running_process(): whether or not the link lasts, LTTng's copies must stop counting.
    process::Process* traced = context_.processes.find(origin_.process);
    if (traced != nullptr && traced->begin_diagnostics(takes_all ? cut : never) && is_first) {
      context_.health.on_gap(Gap::diagnostics_lost);
    }
  };
  co_await sessions_.replace(std::move(plan), origin_, on_cut);
  if (process::Process* known = running_process(); known != nullptr && takes_all) {
    known->set_instrumented();  // Only now, past the cut: counting starts when the series appear.
  }
  watched_since_ = std::min(watched_since_, monotonic_now());
  log::debug("diagnostics of pid {}: {}", channel_.peer().pid, what);
}

Task<bool> Link::is_supported() {
  const std::uint32_t pid = channel_.peer().pid;
  try {
    co_await ask_process_info();
    co_return true;
  } catch (const ipc::Refused&) {
    log::info("pid {} gets no diagnostics, which need .NET 6 or later", pid);
  }
  // The link stays, so that the process is not asked again.
  while (!closed_ && !channel_.has_hung_up() &&
         (!channel_.is_attached() || context_.procfs.usage(pid))) {
    co_await pause(timer_, 2 * second);
  }
  co_return false;
}

Task<> Link::identify() {
  const Peer& peer = channel_.peer();
  const auto key = context_.procfs.key_of(peer.pid);
  has_own_key_ = key.has_value();
  may_have_lttng_ = context_.procfs.may_have_lttng(peer.pid);
  origin_ = {.process = key.value_or(clr::ProcessKey{context_.procfs.own_namespace(), peer.pid}),
             .user = peer.user,
             .time = monotonic_now(),
             .via_diagnostics = true};
  const process::Process* met =
      context_.processes.meet(origin_, info_.version, info_.entry_assembly);
  if (met == nullptr) {
    throw ipc::Refused{"there are too many processes (processes.limit)"};
  }
  process_id_ = met->id;
  const bool is_undecided = may_have_lttng_ && !met->is_seen_by_lttng() && !met->is_on_eventpipe();
  while (is_undecided && !closed_ && !context_.is_lttng_ready() &&
         elapsed(origin_.time, monotonic_now()) < lttng_patience) {
    co_await tick();
  }
}

/// A rule may say to ignore the process, and then it should get no session at all. If a lookup
/// hangs, sessions start anyway, so that the process is counted meanwhile.
Task<> Link::await_name() {
  const auto is_about_to_be_named = [this] {
    const process::Process* known = running_process();
    const auto wait = known == nullptr ? std::nullopt : known->lookup_wait();
    return wait && !wait->is_overdue();
  };
  while (is_about_to_be_named()) {
    co_await pause(timer_, 2 * millisecond);
  }
}

Task<> Link::ask_process_info() {
  const Channel::Reply reply = co_await channel_.ask(ipc::process_info_command());
  info_ = ipc::parse_process_info(reply.payload);
  if (process::Process* known = running_process()) {
    known->learn_runtime(info_.version, info_.entry_assembly);
  }
}

Task<> Link::tick() {
  // On shared boundaries, so that all the links together wake the loop once.
  co_await pause(timer_, tick_interval - (monotonic_now() % tick_interval));
}

process::Process* Link::running_process() {
  process::Process* latest = context_.processes.find(origin_.process);
  const bool is_running = latest != nullptr && latest->id == process_id_ &&
                          latest->presence != process::Process::Presence::exited;
  return is_running && !closed_ && !channel_.has_hung_up() ? latest : nullptr;
}

bool Link::has_lttng(const process::Process& process, Nanos now) const {
  if (process.is_on_eventpipe() || !may_have_lttng_) {
    return false;
  }
  if (process.is_seen_by_lttng() || !has_own_key_) {
    return true;
  }
  const Nanos progress = context_.processes.host(origin_.process.host).progress;
  return elapsed(watched_since_, progress) < evidence_span &&
         elapsed(watched_since_, now) < lttng_patience;
}

Plan Link::plan_for(const process::Process& process, Nanos now) const {
  const unsigned major = info_.major_version();
  const bool is_shared = has_lttng(process, now);
  return {sessions_for(is_shared, context_.families, major),
          opener_for(is_shared, context_.families),
          {static_cast<std::uint32_t>(context_.settings.buffer_size >> 20U), major, format_}};
}

/// Both ends of a session keep a record of each thread that has ever written to it.
bool Link::is_due_for_renewal() const {
  const std::size_t configured = context_.settings.renew_after_threads;
  const std::size_t limit = format_ == ipc::Format::netperf
                                ? std::min(configured, most_ended_threads_in_netperf)
                                : configured;
  if (sessions_.threads() < limit) {
    return false;
  }
  // Where /proc is hidden, living threads pass for ended ones, so a low limit would renew without
  // end.
  const auto usage = context_.procfs.usage(channel_.peer().pid);
  return sessions_.threads() >= (usage ? limit + usage->threads : configured);
}

}  // namespace clrtap::eventpipe
