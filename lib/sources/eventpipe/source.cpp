#include "sources/eventpipe/source.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/log.hpp"
#include "sources/eventpipe/discovery.hpp"
#include "sources/eventpipe/link.hpp"
#include "sources/eventpipe/socket_path.hpp"

namespace clrtap::eventpipe {
namespace {

constexpr Nanos tend_interval = 500 * millisecond;
constexpr Nanos scan_interval = 2 * second;
constexpr Nanos command_timeout = 10 * second;
/// Refused connections are held open, up to 256 of them for 10 s each, because a runtime reconnects
/// at once when its connection is closed.
constexpr std::size_t max_turned_away = 256;
constexpr Nanos turned_away_for = 10 * second;

/// Keeps a Link for each process.
class Links final : public sources::Source, public std::enable_shared_from_this<Links> {
 public:
  Links(EventLoop& loop, Context context, std::filesystem::path state_directory)
      : io_{loop.context()},
        context_{std::move(context)},
        folder_{std::move(state_directory)},
        acceptor_{io_},
        workers_{loop} {}

  void start() override {
    reconfigure();
    spawn(io_, keep_tending(shared_from_this()));
  }

  void reconfigure() override {
    if (context_.settings.listen != acceptor_.is_open()) {
      context_.settings.listen ? listen() : stop_listening();
    }
    ++reloads_;
    for (const auto& [pid, link] : links_) {
      if (!link->channel().is_attached()) {
        if (!context_.settings.listen) {
          link->close();
        }
      } else if (context_.settings.attach.empty()) {
        link->close();
      } else {
        probe(pid);
      }
    }
    next_scan_ = 0;
  }

  void restore_state_files() override {
    if (!path_.empty() && context_.settings.listen && !is_at(socket_file_, path_)) {
      stop_listening();
      listen();
    }
  }

  void stop(bool /*for_good*/) override {
    stop_listening();
    path_.clear();
  }

  [[nodiscard]] Status status() const override {
    const bool is_relied_on = !context_.settings.attach.empty();
    return {.progress =
                is_relied_on ? saturating_sub(monotonic_now(), sources::diagnostics_delay) : never};
  }

 private:
  void stop_listening() {
    if (acceptor_.is_open()) {
      boost::system::error_code ignored;
      acceptor_.close(ignored);
      if (is_at(socket_file_, path_)) {
        ::unlink(path_.c_str());
      }
    }
  }

  static Task<> keep_tending(std::shared_ptr<Links> self) {
    asio::steady_timer timer{self->io_};
    for (Nanos last = monotonic_now();;) {
      const Nanos now = monotonic_now();
      // If clrtap itself has stalled, the apps are not to blame, so extend the commands' timeout.
      if (elapsed(std::exchange(last, now), now) > 2 * tend_interval) {
        self->no_timeouts_until_ = now + command_timeout;
      }
      self->tend(now);
      co_await pause(timer, tend_interval);
    }
  }

  void listen() {
    try {
      path_ = socket_path(folder_);
      ::unlink(path_.c_str());  // The state folder is locked, so any socket here is stale.
      acceptor_ = Unix::acceptor{io_, Unix::endpoint{path_.native()}};
      ::chmod(path_.c_str(), 0666);
      socket_file_ = pin_file(path_);
      spawn(io_, keep_accepting(shared_from_this()));
    } catch (const std::runtime_error& error) {
      log::warning("apps cannot connect for diagnostics: {}", error.what());
    }
  }

  static Task<> keep_accepting(std::shared_ptr<Links> self) {
    asio::steady_timer timer{self->io_};
    boost::system::error_code error;
    while (error != asio::error::operation_aborted && self->acceptor_.is_open()) {
      Unix::socket connection{self->io_};
      co_await self->acceptor_.async_accept(connection,
                                            asio::redirect_error(asio::use_awaitable, error));
      if (error || !self->admit(connection)) {
        self->turn_away(std::move(connection));
        co_await pause(timer, millisecond);
      }
    }
  }

  bool admit(Unix::socket& connection) {
    const Peer peer = peer_of(connection);
    const auto known = links_.find(peer.pid);
    Link* link = known == links_.end() ? add(peer, {}) : known->second.get();
    return link != nullptr && link->channel().peer().user == peer.user &&
           link->channel().offer(connection);
  }

  void turn_away(Unix::socket connection) {
    if (turned_away_.size() >= max_turned_away) {
      turned_away_.pop_front();
    }
    turned_away_.emplace_back(monotonic_now(), std::move(connection));
  }

  Link* add(Peer peer, std::filesystem::path own_socket) {
    const auto of_user =
        static_cast<std::size_t>(std::ranges::count_if(links_, [&](const auto& entry) {
          return entry.second->channel().peer().user == peer.user;
        }));
    if (peer.pid == 0 || links_.size() >= context_.settings.limit ||
        of_user >= context_.settings.limit_per_user) {
      context_.health.on_drop(Drop::diagnostics_refused, 1);
      log::warning("a process of user {} gets no diagnostics: {}", peer.user,
                   peer.pid == 0 ? "it is outside clrtap's pid namespace"
                                 : "too many have (diagnostics.limit, diagnostics.limit_per_user)");
      return nullptr;
    }
    const auto link = std::make_shared<Link>(io_, workers_, context_, peer, std::move(own_socket));
    links_[peer.pid] = link;
    spawn(io_, Link::run(link));
    return link.get();
  }

  void tend(Nanos now) {
    std::erase_if(links_, [](const auto& entry) { return entry.second->is_spent(); });
    std::erase_if(turned_away_,
                  [now](const auto& one) { return now > one.first + turned_away_for; });
    for (const auto& [pid, link] : links_) {
      link->channel().cancel_if_asked_before(
          now < no_timeouts_until_ ? 0 : saturating_sub(now, command_timeout));
    }
    if (now >= next_scan_ && !context_.settings.attach.empty()) {
      next_scan_ = now + scan_interval;
      scan();
    }
  }

  void scan() {
    for (const std::uint32_t pid : context_.procfs.threaded_pids()) {
      if (!links_.contains(pid) && !workers_.is_busy_with(pid)) {
        probe(pid);
      }
    }
  }

  /// Attaches to the process if a rule matches it, and detaches if none does any longer.
  void probe(std::uint32_t pid) {
    const auto find = [procfs = context_.procfs, pid, rules = context_.settings.attach] {
      return find_attachable(procfs, pid, rules);
    };
    workers_.run(pid, find, [this, pid, reloads = reloads_](std::optional<Attachable> found) {
      if (reloads != reloads_) {
        return;  // The rules have changed meanwhile.
      }
      const auto known = links_.find(pid);
      if (found && known == links_.end()) {
        add({pid, found->user}, std::move(found->socket));
      } else if (!found && known != links_.end() && known->second->channel().is_attached()) {
        known->second->close();
      }
    });
  }

  asio::io_context& io_;
  Context context_;
  std::filesystem::path folder_;
  std::filesystem::path path_;
  FileDescriptor socket_file_;
  Unix::acceptor acceptor_;
  WorkerPool workers_;  // Its jobs' subjects are pids.
  std::map<std::uint32_t, std::shared_ptr<Link>> links_;
  std::deque<std::pair<Nanos, Unix::socket>> turned_away_;
  std::uint64_t reloads_ = 0;
  Nanos next_scan_ = 0;
  Nanos no_timeouts_until_ = 0;
};

}  // namespace

std::shared_ptr<sources::Source> make_source(EventLoop& loop, Context context,
                                             std::filesystem::path state_directory) {
  return std::make_shared<Links>(loop, std::move(context), std::move(state_directory));
}

}  // namespace clrtap::eventpipe
