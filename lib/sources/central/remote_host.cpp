#include "sources/central/remote_host.hpp"

#include <algorithm>

#include "base/archive.hpp"
#include "base/log.hpp"
#include "sources/lttng/live/central_watch.hpp"

namespace clrtap::central {
namespace {

using State = lttng::WatchStatus::State;

/// The relay lists a session a moment before the host has started it.
constexpr Nanos time_to_start = 2 * second;
/// After this long the newer session is read even if the old one is not drained, which is a gap.
constexpr Nanos handover_patience = 30 * second;

}  // namespace

std::vector<std::string> RemoteHost::follow(const std::vector<ListedSession>& sessions) {
  const auto is_listed = [&](const std::string& name) {
    return std::ranges::count(sessions, name, &ListedSession::name) > 0;
  };
  std::erase_if(given_up_, [&](const std::string& name) { return !is_listed(name); });
  const std::size_t given_up_before = given_up_.size();
  if (reader_ && !client_) {
    read(live_timer_);
  }
  if (status().state == State::bad_data) {
    log::warning("host {}: {}", name_, status().cause);
  } else if (status().state == State::ended) {
    drop_session();
  }

  const ListedSession* newest = nullptr;
  for (const ListedSession& session : sessions) {
    if (std::ranges::count(given_up_, session.name) == 0 &&
        (newest == nullptr || session.id > newest->id)) {
      newest = &session;
    }
  }
  if (newest != nullptr && !reader_) {
    switch_to(*newest);
  } else if (newest != nullptr && newest->name != reader_->name()) {
    const Nanos now = context_.clock();
    successor_seen_at_ = std::min(successor_seen_at_, now);
    // A session that is no longer listed has ended, and is simply read to its end.
    if (!reader_->is_handing_over() && is_listed(reader_->name()) && status().is_caught_up) {
      reader_->begin_handover(reader_->newest_time() + time_to_start + live_timer_);
    }
    if ((reader_->is_handing_over() && reader_->is_drained()) ||
        status().state == State::bad_data || elapsed(successor_seen_at_, now) > handover_patience) {
      switch_to(*newest);
    }
  }
  if (reader_) {
    last_session_at_ = context_.clock();
    for (const ListedSession& session : sessions) {
      if (newest != nullptr && session.id < newest->id && session.name != reader_->name() &&
          std::ranges::count(given_up_, session.name) == 0) {
        given_up_.push_back(session.name);
      }
    }
  }
  return {given_up_.begin() + static_cast<std::ptrdiff_t>(given_up_before), given_up_.end()};
}

void RemoteHost::switch_to(const ListedSession& next) {
  auto successor = new_reader(next.name);
  if (reader_ && reader_->is_handing_over() && reader_->is_drained()) {
    if (status().state == State::stalled) {
      context_.health.on_gap(Gap::stalled_buffer);
      log::warning("host {}: a stalled session has been replaced", name_);
    }
    successor->take_over_from(*reader_);
    drop_session();
  } else {
    drop_session();
    if (counted_until_ != 0) {
      if (clock_offset_ != 0) {  // Otherwise no session has been read; see skip_until().
        context_.health.on_gap(Gap::session_lost);
        log::warning("host {}: its session ended, and events may be missing before the next",
                     name_);
      }
      successor->skip_until(counted_until_);
    }
    loss_known_until_ = never;
  }
  reader_ = std::move(successor);
  read(next.live_timer);
  log::debug("host {}: reading session {}", name_, next.name);
}

void RemoteHost::drop_session() {
  client_.reset();
  if (reader_) {
    reader_->finish();
    counted_until_ = std::max(counted_until_, reader_->newest_time());
  }
  reader_.reset();
  successor_seen_at_ = never;
}

std::unique_ptr<lttng::SessionReader> RemoteHost::new_reader(const std::string& session) {
  lttng::ReadContext context{context_.sink, context_.health, id_, name_};
  context.clock_offset = [this](const ctf::Block& clock) {
    // The clock's UUID is the kernel's boot id.
    if (clock_offset_ == 0 || clock.text("uuid") != boot_) {
      boot_ = clock.text("uuid");
      clock_offset_ = std::strtoull(clock.text("offset").c_str(), nullptr, 10);
    }
    return clock_offset_;
  };
  context.on_heartbeat = [this](const lttng::Heartbeat& heartbeat) { on_heartbeat(heartbeat); };
  return std::make_unique<lttng::SessionReader>(session, 0, std::move(context));
}

void RemoteHost::on_heartbeat(const lttng::Heartbeat& heartbeat) {
  // `never` stands for the first heartbeat after a break between two sessions.
  loss_known_until_ = loss_known_until_ == never ? heartbeat.time : loss_known_until_;
  if (heartbeat.missed_since > loss_known_until_) {
    loss_known_until_ = heartbeat.time;
    context_.health.on_gap(Gap::silent_process);
    log::warning("host {}: an app was cut off from the session, and may have lost events", name_);
  }
}

void RemoteHost::read(Nanos live_timer) {
  live_timer_ = live_timer;
  lttng::Settings settings = context_.settings;
  settings.stall_timeout = std::max(settings.stall_timeout, 4 * live_timer);
  client_ = context_.read(context_.loop, settings, *reader_);
}

lttng::WatchStatus RemoteHost::status() const {
  return client_ ? client_->status() : lttng::WatchStatus{State::connecting};
}

std::string_view RemoteHost::verdict_on(const std::string& session) const {
  namespace verdict = lttng::verdict;
  if (std::ranges::count(given_up_, session) > 0) {
    return reader_ ? verdict::superseded : verdict::unknown;
  }
  if (!client_ || session != reader_->name()) {
    return verdict::waiting;
  }
  if (status().state == State::stalled || status().state == State::bad_data) {
    return verdict::stalled;  // A new session is the cure for either.
  }
  if (!is_up()) {
    return verdict::waiting;
  }
  return reader_->has_gathered_users() || reader_->has_user_without_streams() ? verdict::crowded
                                                                              : verdict::reading;
}

bool RemoteHost::is_up() const { return status().state == State::reading; }

Nanos RemoteHost::time_without_session() const {
  return reader_ ? 0 : elapsed(last_session_at_, context_.clock());
}

void RemoteHost::persist(Archive& archive) {
  bool has_session = reader_ != nullptr;
  archive.fields(1, id_, boot_, clock_offset_, live_timer_, given_up_, counted_until_, has_session);
  if (has_session) {
    if (archive.reading()) {
      reader_ = new_reader({});
    }
    archive.fields(8, *reader_);
  }
}

}  // namespace clrtap::central
