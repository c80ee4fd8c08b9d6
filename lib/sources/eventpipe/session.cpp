#include "sources/eventpipe/session.hpp"

#include "base/bytes.hpp"
#include "base/receive_buffer.hpp"

namespace clrtap::eventpipe {
namespace {

/// After this much silence, a batch is complete. A runtime sends a batch and then sleeps for 100
/// ms.
constexpr Nanos end_of_batch = 150 * millisecond;
/// Above 512 MiB a second, reading pauses, so the app's own buffer fills and counts the loss. This
/// is several times the rate that an app's exceptions can produce.
constexpr std::size_t max_bytes_per_second = std::size_t{512} << 20U;
/// A held session stops reading once it has buffered 2 MiB.
constexpr std::size_t max_held_bytes = std::size_t{2} << 20U;

}  // namespace

Session::Session(Channel::Reply started, Role role, const clr::Origin& origin,
                 const Context& context, std::optional<Backlog> backlog)
    : id_{ipc::parse_session_id(started.payload)},
      connection_{std::move(started.connection)},
      rest_{connection_.get_executor()},
      stream_{role, origin, context.sink, context.health, backlog} {}

Task<> Session::read(std::shared_ptr<Session> self) {
  try {
    co_await self->read_to_end();
  } catch (const BadData& error) {
    self->fault_ = error.what();
  }
  self->stream_.flush();
  self->close();
}

Task<> Session::read_to_end() {
  ReceiveBuffer input;
  boost::system::error_code closed;
  Nanos second_began = 0;
  std::size_t bytes_this_second = 0;
  bool shrink = false;
  while (!ended_) {
    if (!held_) {
      input.discard(stream_.consume(input.data(), monotonic_now()));
      if (std::exchange(shrink, false)) {
        input.shrink_if_idle();
      }
      if (closed || stream_.decoder().has_ended()) {
        co_return;
      }
    } else if (closed || input.data().size() >= max_held_bytes) {
      co_await pause(rest_, second);
      continue;
    }
    if (bytes_this_second > max_bytes_per_second) {
      co_await pause(rest_, elapsed(last_read_, second_began + second));
    }
    const std::span<char> space =
        input.space_for(held_ ? max_held_bytes : stream_.decoder().needed());
    const std::size_t size =
        co_await connection_.async_read_some(asio::buffer(space.data(), space.size()),
                                             asio::redirect_error(asio::use_awaitable, closed));
    input.commit(size);
    if (closed == asio::error::operation_aborted) {
      closed.clear();
    }
    last_read_ = monotonic_now();
    if (elapsed(second_began, last_read_) >= second) {
      second_began = last_read_;
      bytes_this_second = 0;
      shrink = true;
    }
    bytes_this_second += size;
  }
}

void Session::close() {
  ended_ = true;
  boost::system::error_code ignored;
  connection_.close(ignored);
  rest_.cancel();
}

void Session::hold(bool held) {
  held_ = held;
  boost::system::error_code ignored;
  connection_.cancel(ignored);  // Wakes the reader, so held bytes are decoded at once.
  rest_.cancel();
}

void Session::flush_if_quiet(Nanos now) {
  boost::system::error_code ignored;
  if (elapsed(last_read_, now) >= end_of_batch && connection_.available(ignored) == 0) {
    stream_.flush();
  }
}

}  // namespace clrtap::eventpipe
