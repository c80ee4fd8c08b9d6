#include "net/http_poller.hpp"

#include "net/http_get.hpp"

namespace clrtap {

struct HttpPoller::State {
  State(asio::io_context& context, Target given, Handler on_answer)
      : target{std::move(given)},
        handler{std::move(on_answer)},
        client{context, target.timeout},
        timer{context} {}

  static Task<> run(std::shared_ptr<State> self) {
    constexpr std::size_t max_reply_size = 1024;
    while (self->handler) {
      HttpReply reply;
      std::string cause = "another program answers there";
      try {
        reply =
            co_await http_get(self->client, self->target.server, self->target.path, max_reply_size);
      } catch (const boost::system::system_error& error) {
        cause = error.code().message();
      }
      self->client.close();
      if (self->handler) {
        self->handler(reply.status == 200 ? std::optional{reply.body} : std::nullopt, cause);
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
