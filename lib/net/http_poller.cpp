#include "net/http_poller.hpp"

#include "net/http_client.hpp"

namespace clrtap {

struct HttpPoller::State {
  State(asio::io_context& context, Target given, Handler on_answer)
      : target{std::move(given)},
        handler{std::move(on_answer)},
        client{context, target.timeout},
        timer{context} {}

  static Task<> run(std::shared_ptr<State> self) {
    constexpr std::size_t max_reply_size = 1024;
    const net::HttpAccess server{self->target.server};
    while (self->handler) {
      const net::HttpReply reply =
          co_await net::http_get(self->client, server, self->target.path, max_reply_size);
      const bool has_answered = reply.status != 0 || reply.is_not_http;
      if (self->handler) {
        self->handler(reply.status == 200 ? std::optional{reply.body} : std::nullopt,
                      has_answered ? "another program answers there" : reply.error);
      }
      co_await pause(self->timer, self->target.interval);
    }
  }

  Target target;
  Handler handler;  // Empty once the owner has gone.
  TcpClient client;
  asio::steady_timer timer;
};

HttpPoller::HttpPoller(EventLoop& loop, Target target, Handler handler)
    : state_{std::make_shared<State>(loop.context(), std::move(target), std::move(handler))} {
  spawn(loop.context(), State::run(state_));
}

HttpPoller::~HttpPoller() {
  state_->handler = nullptr;
  state_->client.close();
}

}  // namespace clrtap
