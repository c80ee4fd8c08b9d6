#include "sources/eventpipe/sessions.hpp"

#include "base/bytes.hpp"

namespace clrtap::eventpipe {
namespace {

constexpr Nanos look_interval = 10 * millisecond;
/// Two sessions' copies of one poll are closer than this, and two polls are further apart.
constexpr Nanos same_poll = 20 * millisecond;
/// The cut is set this far ahead, to allow for a thread that is descheduled between writing an
/// event to one session and to the other.
constexpr Nanos cut_margin = 50 * millisecond;
constexpr Nanos drain_timeout = 5 * second;

std::optional<Backlog> backlog_for(const ipc::SessionOptions& options) {
  if (options.format == ipc::Format::nettrace) {
    return std::nullopt;
  }
  return Backlog{std::size_t{options.buffer_mebibytes} << 20U, options.major_version};
}

}  // namespace

Task<> Sessions::replace(Plan plan, clr::Origin origin) {
  if (current_.empty() && plan.opener) {
    std::shared_ptr<Session> opener = co_await start(*plan.opener, plan.options, origin);
    spawn(io_, Session::read(opener_.emplace_back(std::move(opener))));
  }
  for (const Request& request : plan.requests) {
    origin.time = monotonic_now();
    origin.unbroken_since = plan.requests == plan_.requests ? 0 : origin.time;
    std::shared_ptr<Session> started = co_await start(request, plan.options, origin);
    next_.push_back(std::move(started));
    if (!current_.empty()) {
      next_.back()->stream().stand_by();
    } else if (next_.size() == 1) {
      context_.sink.on_sessions_start(origin.process, plan.share, origin.time);
    }
    spawn(io_, Session::read(next_.back()));
  }
  for (const auto& opener : opener_) {
    co_await stop(*opener);
  }
  opener_.clear();

  if (!current_.empty()) {
    Splice splice{.both_since = monotonic_now()};
    // Sessions that record different events cannot be matched up, and are cut by time alone.
    const bool are_alike = plan.requests.front() == plan_.requests.front();
    if (are_alike) {
      splice.new_is_written_first = co_await is_new_written_first(splice.both_since);
    }
    Session& outgoing = *current_.front();
    Session& incoming = *next_.front();
    splice.cut = monotonic_now() + cut_margin;
    context_.sink.on_sessions_start(origin.process, plan.share, splice.cut);
    outgoing.stream().end_at(splice.cut);
    incoming.hold(true);
    co_await pause(timer_, cut_margin);
    for (const auto& session : current_) {
      co_await stop(*session);
      if (session.get() == &outgoing) {
        splice.old_writers = are_alike ? outgoing.stream().writers() : Writers{};
        incoming.stream().take_over(splice);
        incoming.hold(false);
      }
    }
    check();
  }
  current_ = std::exchange(next_, {});
  plan_ = std::move(plan);
}

Task<std::shared_ptr<Session>> Sessions::start(const Request& request,
                                               const ipc::SessionOptions& options,
                                               clr::Origin origin) {
  std::string command = ipc::start_command(request.providers, options);
  Channel::Reply started = co_await channel_.ask(std::move(command));
  co_return std::make_shared<Session>(std::move(started), request.role, origin, context_,
                                      backlog_for(options));
}

Task<> Sessions::stop(Session& session) {
  co_await channel_.ask(ipc::stop_command(session.id()));
  co_await wait_for([&session] { return session.has_ended(); }, drain_timeout);
  if (!session.has_ended()) {
    throw BadData{"a session goes on after it was stopped"};
  }
}

/// Whether the runtime writes each event to the new session before the old one. The order depends
/// on the slot that each session got, and is the same for every event, so the next poll of the
/// counters reveals it.
Task<bool> Sessions::is_new_written_first(Nanos both_since) {
  const EventStream& outgoing = current_.front()->stream();
  const EventStream& incoming = next_.front()->stream();
  const auto have_same_poll = [&] {
    const Nanos first = std::min(outgoing.last_poll(), incoming.last_poll());
    return first > both_since &&
           std::max(outgoing.last_poll(), incoming.last_poll()) - first < same_poll;
  };
  co_await wait_for(have_same_poll, 3 * poll_interval);
  co_return have_same_poll() && incoming.last_poll() < outgoing.last_poll();
}

Task<> Sessions::wait_for(std::function<bool()> condition, Nanos limit) {
  // Counts checks instead of reading the clock, so that a stall of clrtap is not blamed on the app.
  for (Nanos waited = 0; waited < limit && !condition(); waited += look_interval) {
    co_await pause(timer_, look_interval);
  }
}

void Sessions::close() {
  for (const List* list : {&current_, &next_, &opener_}) {
    std::ranges::for_each(*list, &Session::close);
  }
}

void Sessions::flush_if_quiet(Nanos now) {
  for (const auto& session : current_) {
    session->flush_if_quiet(now);
  }
}

bool Sessions::any_has_ended() const { return std::ranges::any_of(current_, &Session::has_ended); }

bool Sessions::all_have_ended() const { return std::ranges::all_of(current_, &Session::has_ended); }

void Sessions::check() const {
  for (const auto& session : current_) {
    if (!session->fault().empty()) {
      throw BadData{session->fault()};
    }
  }
}

std::size_t Sessions::threads() const {
  std::size_t most = 0;
  for (const auto& session : current_) {
    most = std::max(most, session->stream().writers().size());
  }
  return most;
}

}  // namespace clrtap::eventpipe
