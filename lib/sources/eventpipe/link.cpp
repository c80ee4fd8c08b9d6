#include "sources/eventpipe/link.hpp"

#include "base/bytes.hpp"
#include "base/log.hpp"
#include "inspect/naming.hpp"

namespace clrtap::eventpipe {
namespace {

constexpr Nanos tick_interval = 250 * millisecond;
/// How many times to ask a runtime for its entry assembly, which it may not have loaded yet.
constexpr int info_attempts = 4;

}  // namespace

Link::Link(asio::io_context& io, WorkerPool& workers, const Context& context, Peer peer,
           std::filesystem::path own_socket)
    : context_{context},
      channel_{io, workers, peer, std::move(own_socket)},
      sessions_{io, context, channel_},
      timer_{io} {}

Task<> Link::run(std::shared_ptr<Link> self) {
  const std::uint32_t pid = self->channel_.peer().pid;
  bool has_failed = true;
  try {
    co_await self->serve();
    has_failed = false;
  } catch (const boost::system::system_error& error) {
    // Usually the process has exited. If it has not, the sink counts a gap.
    log::debug("diagnostics of pid {}: {}", pid, error.code().message());
    has_failed = false;
  } catch (const ipc::Refused& error) {
    self->context_.health.on_drop(Drop::diagnostics_refused, 1);
    log::warning("diagnostics of pid {}: {}", pid, error.what());
  } catch (const BadData& error) {
    self->context_.health.on_drop(Drop::diagnostics_bad_data, 1);
    log::warning("diagnostics of pid {}: {}", pid, error.what());
  }
  self->context_.sink.on_sessions_end(self->origin_.process, !has_failed && !self->closed_);
  self->close();
  self->policy_.on_end(has_failed);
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
  introduce();
  for (auto advised = advice(); advised && policy_.should_wait(*advised, context_.is_lttng_down());
       advised = advice()) {
    const Nanos span = advised->is_about_to_be_named ? 2 * millisecond : tick_interval;
    co_await pause(timer_, span);
  }
  int attempts_left = info_attempts;
  for (auto advised = advice(); advised && !sessions_.any_has_ended(); advised = advice()) {
    if (advised->is_ignored) {
      sessions_.close();
    } else if (std::optional<Plan> plan = policy_.next_plan(advised->share, situation())) {
      co_await follow(std::move(*plan));
    } else if (info_.entry_assembly.empty() && attempts_left-- > 0) {
      co_await ask_process_info();
      context_.sink.on_entry_assembly(origin_.process, info_.entry_assembly);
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
  const bool takes_all = plan.share == sources::Share::everything;
  const bool is_renewal = plan.requests == sessions_.plan().requests;
  const std::string what = is_renewal  ? fmt::format("renewal {}", ++renewals_)
                           : takes_all ? "a session now takes every event"
                                       : "sessions now add to LTTng's events";
  co_await sessions_.replace(std::move(plan), origin_);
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

void Link::introduce() {
  const Peer& peer = channel_.peer();
  const auto key = context_.procfs.key_of(peer.pid);
  hints_ = {.may_be_loaded = context_.procfs.may_have_lttng(peer.pid),
            .has_same_key = key.has_value()};
  origin_ = {.process = key.value_or(clr::ProcessKey{context_.procfs.own_namespace(), peer.pid}),
             .user = peer.user,
             .time = monotonic_now(),
             .transport = clr::Transport::diagnostics};
  process_id_ = context_.sink.introduce(origin_, info_.version, info_.entry_assembly);
  if (!process_id_) {
    throw ipc::Refused{"there are too many processes (processes.limit)"};
  }
}

Task<> Link::ask_process_info() {
  const Channel::Reply reply = co_await channel_.ask(ipc::process_info_command());
  info_ = ipc::parse_process_info(reply.payload);
}

Task<> Link::tick() {
  // Ticks fall on multiples of the interval, so that all links share one wake-up of the loop.
  co_await pause(timer_, tick_interval - (monotonic_now() % tick_interval));
}

std::optional<sources::Advice> Link::advice() {
  const auto advised = context_.sink.advise(origin_.process, hints_);
  const bool is_current = advised && advised->process_id == process_id_;
  return is_current && !closed_ && !channel_.has_hung_up() ? advised : std::nullopt;
}

LinkPolicy::Situation Link::situation() const {
  return {inspect::major_version(info_.version), sessions_.plan(), sessions_.threads(), [this] {
            const auto usage = context_.procfs.usage(channel_.peer().pid);
            return usage ? std::optional<std::size_t>{usage->threads} : std::nullopt;
          }};
}

}  // namespace clrtap::eventpipe
