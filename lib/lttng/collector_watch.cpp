#include "lttng/collector_watch.hpp"

#include "support/http_get.hpp"

namespace clrtap::lttng {

struct CollectorWatch::Poller {
  Poller(asio::io_context& context, const Settings& settings, const std::string& session,
         CollectorWatch& watch)
      : collector{settings.relay.host, settings.collector_port},
        path{std::string{verdict::path} + session},
        owner{&watch},
        client{context, settings.daemon_timeout},
        timer{context} {}

  static Task<> run(std::shared_ptr<Poller> self) {
    constexpr std::size_t max_reply_size = 1024;
    while (self->owner != nullptr) {
      HttpReply reply;
      std::string cause = "that is not a clrtap collector";
      try {
        reply = co_await http_get(self->client, self->collector, self->path, max_reply_size);
      } catch (const boost::system::system_error& error) {
        cause = error.code().message();
      }
      self->client.close();
      if (self->owner != nullptr && reply.status == 200) {
        self->owner->on_verdict(reply.body);
      } else if (self->owner != nullptr) {
        self->owner->on_silence("collector at " + self->collector.text() + ": " + cause);
      }
      co_await pause(self->timer, second);
    }
  }

  Endpoint collector;
  std::string path;
  CollectorWatch* owner;
  TcpClient client;
  asio::steady_timer timer;
};

CollectorWatch::CollectorWatch(EventLoop& loop, const Settings& settings,
                               const std::string& session, std::function<void()> on_change)
    : SessionWatch{loop, std::move(on_change)},
      poller_{std::make_shared<Poller>(loop.context(), settings, session, *this)} {
  spawn(loop.context(), Poller::run(poller_));
}

CollectorWatch::~CollectorWatch() {
  poller_->owner = nullptr;
  poller_->client.close();
}

void CollectorWatch::on_silence(const std::string& cause) { enter(State::unreachable, cause); }

void CollectorWatch::on_verdict(std::string_view word) {
  // The collector lists the relay's sessions once a second.
  constexpr Nanos time_to_be_listed = 3 * second;
  // After the network has been down, TCP may wait as long again, up to this, before it sends the
  // data that is held up. Until then the streams only seem stalled, and a new session would lose
  // it.
  constexpr Nanos longest_backoff = 2 * minute;
  const Nanos now = monotonic_now();
  if (const Nanos silence = elapsed(std::exchange(last_answer_, now), now); silence > 2 * second) {
    trust_stalls_from_ = now + std::min(silence, longest_backoff) + (2 * second);
  }
  superseded_ = word == verdict::superseded;
  crowded_ = word == verdict::crowded;
  last_known_ = word == verdict::unknown ? last_known_ : now;

  if (word == verdict::reading || crowded_ ||
      (word == verdict::stalled && now < trust_stalls_from_)) {
    enter(State::reading);
  } else if (word == verdict::stalled) {
    enter(State::stalled);
  } else if (superseded_) {
    enter(State::superseded, "the collector reads a later session under this host's name");
  } else if (word != verdict::unknown) {
    enter(State::connecting);
  } else if (elapsed(last_known_, now) > time_to_be_listed) {
    enter(State::ended, "the collector does not have the session");
  }
}

}  // namespace clrtap::lttng
