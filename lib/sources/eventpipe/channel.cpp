#include "sources/eventpipe/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "sources/eventpipe/ipc.hpp"

namespace clrtap::eventpipe {
namespace {

/// The most idle connections to keep from one runtime; further ones are refused. A runtime opens
/// one for each time that DOTNET_DiagnosticPorts names the socket.
constexpr std::size_t max_offered = 4;

bool is_closed(Unix::socket& socket) {
  pollfd state{.fd = socket.native_handle()};
  return ::poll(&state, 1, 0) > 0;  // A hang-up is reported without being asked for.
}

[[noreturn]] void fail(int error) {
  throw boost::system::system_error{error, boost::system::system_category()};
}

struct Attempt {
  FileDescriptor socket;
  int error = 0;
  bool is_foreign = false;  // What is at the path is not a socket of the app's user.
};

Attempt try_to_connect(const std::filesystem::path& path, std::uint32_t user) {
  // The app's user controls this path. Going through a descriptor keeps it from being swapped for
  // another's socket after the check, and also gets round the limit on an address's length.
  const FileDescriptor file{::open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC)};
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) {
    return {FileDescriptor{}, errno};
  }
  if (!S_ISSOCK(status.st_mode) || status.st_uid != user) {
    return {.socket = FileDescriptor{}, .is_foreign = true};
  }
  const Unix::endpoint address{path_of(file).string()};
  // A local connection is made at once, or not at all.
  FileDescriptor socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  if (!socket ||
      ::connect(socket.get(), address.data(), static_cast<socklen_t>(address.size())) != 0) {
    return {FileDescriptor{}, errno};
  }
  return {std::move(socket)};
}

}  // namespace

Peer peer_of(Unix::socket& socket) {
  ucred credentials{};
  socklen_t size = sizeof(credentials);
  ::getsockopt(socket.native_handle(), SOL_SOCKET, SO_PEERCRED, &credentials, &size);
  return {static_cast<std::uint32_t>(credentials.pid), credentials.uid};
}

Channel::Channel(asio::io_context& context, WorkerPool& workers, Peer peer,
                 std::filesystem::path own_socket)
    : workers_{workers},
      peer_{peer},
      own_socket_{std::move(own_socket)},
      current_{context},
      arrival_{std::make_shared<asio::steady_timer>(context)} {}

bool Channel::offer(Unix::socket& connection) {
  if (offered_.size() >= max_offered) {
    return false;
  }
  offered_.push_back(std::move(connection));
  arrival_->cancel();
  return true;
}

bool Channel::has_hung_up() { return !offered_.empty() && is_closed(offered_.front()); }

Task<Channel::Reply> Channel::ask(std::string command) {
  asked_ = monotonic_now();
  if (is_attached() && !cancelled_) {
    co_await connect();
  } else {
    co_await take_offered();
  }
  co_await asio::async_write(current_, asio::buffer(command), asio::use_awaitable);
  const std::string header = co_await read(ipc::header_size);
  std::string payload = co_await read(ipc::payload_size(header));
  asked_ = never;
  Reply reply{std::move(payload), std::move(current_)};
  ipc::check_success(header, reply.payload);
  co_return reply;
}

Task<> Channel::take_offered() {
  while (offered_.empty() && !cancelled_) {
    co_await pause(*arrival_, minute);
  }
  if (cancelled_) {
    fail(ECANCELED);
  }
  current_ = std::move(offered_.front());
  offered_.pop_front();
  const std::string greeting = co_await read(ipc::greeting_size);
  ipc::check_greeting(greeting);
}

Task<> Channel::connect() {
  const auto outcome = std::make_shared<std::optional<Attempt>>();
  // The socket is in the app's $TMPDIR, whose file system may hang.
  workers_.run(
      peer_.pid, [path = own_socket_, user = peer_.user] { return try_to_connect(path, user); },
      [outcome, arrival = arrival_](Attempt attempt) {
        *outcome = std::move(attempt);
        arrival->cancel();
      });
  while (!*outcome && !cancelled_) {
    co_await pause(*arrival_, minute);
  }
  if (!*outcome || cancelled_) {
    fail(ECANCELED);
  }
  Attempt& attempt = **outcome;
  if (attempt.is_foreign) {
    throw BadData{"its diagnostics socket is not its user's"};
  }
  if (!attempt.socket) {
    fail(attempt.error);
  }
  current_.assign(Unix{}, attempt.socket.release());
  current_.non_blocking(true);
  if (peer_of(current_).pid != peer_.pid) {
    throw BadData{"another process listens on its diagnostics socket"};
  }
}

Task<std::string> Channel::read(std::size_t size) {
  std::string bytes(size, '\0');
  co_await asio::async_read(current_, asio::buffer(bytes), asio::use_awaitable);
  co_return bytes;
}

void Channel::cancel() {
  cancelled_ = true;
  boost::system::error_code ignored;
  current_.close(ignored);
  arrival_->cancel();
}

void Channel::cancel_if_asked_before(Nanos time) {
  if (asked_ < time) {
    cancel();
  }
}

}  // namespace clrtap::eventpipe
