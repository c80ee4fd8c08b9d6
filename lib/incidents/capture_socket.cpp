#include "incidents/capture_socket.hpp"

#include "base/asio.hpp"
// The rest of Asio comes after it.
#include <fmt/core.h>

#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <random>

#include "base/files.hpp"

// The request is one line with a pid or an app's name. The answer is "+FOLDER" or "-ERROR", and
// ends when the connection does.

namespace clrtap::incidents {
namespace {

namespace fs = std::filesystem;
using Local = asio::local::stream_protocol;

constexpr std::string_view socket_prefix = "capture-";
constexpr std::size_t max_request_size = 512;
constexpr long max_callers = 16;

/// A socket's address may have 107 bytes at most, and the state folder's path may be longer. This
/// makes short addresses through /proc/self/fd.
class ShortPaths {
 public:
  explicit ShortPaths(const fs::path& folder) : folder_{pin_file(folder)} {}
  [[nodiscard]] Local::endpoint of(const fs::path& file) const {
    return (path_of(folder_) / file.filename()).string();
  }

 private:
  FileDescriptor folder_;
};

std::vector<fs::path> sockets_in(const fs::path& folder) {
  std::vector<fs::path> sockets;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator{folder, error}) {
    if (entry.path().filename().string().starts_with(socket_prefix)) {
      sockets.push_back(entry.path());
    }
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw std::system_error{error, "cannot read the state folder " + folder.string() +
                                       ", as root and clrtap's user can"};
  }
  return sockets;
}

struct Caller {
  Local::socket socket;
  asio::steady_timer patience;
  // Its use count tells how many callers there are.
  std::shared_ptr<CaptureSocket::Handler> handler;
  std::string request;

  void answer(const Result& result) {
    // The answer is far smaller than the socket's buffer, so sending does not block.
    const std::string text = result.error.empty() ? "+" + result.folder : "-" + result.error;
    boost::system::error_code gone;
    socket.send(asio::buffer(text), 0, gone);
    socket.close(gone);
  }
};

void serve_caller(const std::shared_ptr<Caller>& caller) {
  caller->patience.expires_after(as_duration(5 * second));
  caller->patience.async_wait([caller](const boost::system::error_code& cancelled) {
    if (!cancelled) {
      caller->answer({.error = "the request took too long"});
    }
  });
  asio::async_read_until(
      caller->socket, asio::dynamic_buffer(caller->request, max_request_size), '\n',
      [caller](const boost::system::error_code& error, std::size_t size) {
        caller->patience.cancel();
        if (error) {
          caller->answer({.error = "the request is not a line of at most 512 bytes"});
          return;
        }
        (*caller->handler)(caller->request.substr(0, size - 1),
                           [caller](const Result& result) { caller->answer(result); });
      });
}

}  // namespace

struct CaptureSocket::Listener {
  static Task<> accept_callers(std::shared_ptr<Listener> self);

  Local::acceptor acceptor;
  std::shared_ptr<Handler> handler;
};

Task<> CaptureSocket::Listener::accept_callers(std::shared_ptr<Listener> self) {
  auto& [acceptor, handler] = *self;
  asio::steady_timer timer{acceptor.get_executor()};
  while (acceptor.is_open()) {
    boost::system::error_code error;
    Local::socket socket =
        co_await acceptor.async_accept(asio::redirect_error(asio::use_awaitable, error));
    if (!error) {
      serve_caller(std::make_shared<Caller>(
          Caller{std::move(socket), asio::steady_timer{acceptor.get_executor()}, handler}));
    }
    // Further callers wait in the kernel's queue.
    while (std::exchange(error, {}) || handler.use_count() > max_callers) {
      co_await pause(timer, 200 * millisecond);
    }
  }
}

CaptureSocket::CaptureSocket(EventLoop& loop, const fs::path& state_directory, Handler handler) {
  for (const fs::path& stale : sockets_in(state_directory)) {
    fs::remove(stale);
  }
  // Every user can read the name that a socket was bound to in /proc/net/unix, so the socket is
  // bound to a temporary name and then renamed. Until then the daemon's umask keeps others out.
  const fs::path draft = state_directory / fmt::format("{}new", socket_prefix);
  Local::acceptor acceptor{loop.context(), ShortPaths{state_directory}.of(draft)};
  std::random_device random;
  path_ = state_directory / fmt::format("{}{:08x}{:08x}{:08x}{:08x}", socket_prefix, random(),
                                        random(), random(), random());
  fs::rename(draft, path_);
  fs::permissions(path_, fs::perms{0666});
  listener_ = std::make_shared<Listener>(
      Listener{std::move(acceptor), std::make_shared<Handler>(std::move(handler))});
  spawn(loop.context(), Listener::accept_callers(listener_));
}

CaptureSocket::~CaptureSocket() {
  boost::system::error_code ignored;
  listener_->acceptor.close(ignored);
  ::unlink(path_.c_str());
}

bool CaptureSocket::is_removed() const {
  std::error_code unknown;
  return !fs::exists(path_, unknown);
}

std::optional<std::string> request_capture(const fs::path& state_directory,
                                           const std::string& target) {
  if (target.size() >= max_request_size || target.find('\n') != std::string::npos) {
    throw std::runtime_error{"expected a pid or an app's name"};
  }
  const std::vector<fs::path> sockets = sockets_in(state_directory);
  asio::io_context context;
  Local::socket socket{context};
  boost::system::error_code error;
  if (!sockets.empty()) {
    socket.connect(ShortPaths{state_directory}.of(sockets.front()), error);
  }
  if (sockets.empty() || error) {
    return std::nullopt;
  }
  asio::write(socket, asio::buffer(target + "\n"), error);
  std::string answer;
  asio::read(socket, asio::dynamic_buffer(answer, std::size_t{64} * 1024), error);
  if (!answer.starts_with('+')) {
    throw std::runtime_error{answer.empty() ? "the daemon stopped before it answered"
                                            : answer.substr(1)};
  }
  return answer.substr(1);
}

}  // namespace clrtap::incidents
