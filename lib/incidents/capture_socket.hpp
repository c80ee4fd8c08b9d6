#pragma once

#include <functional>
#include <memory>

#include "base/event_loop.hpp"
#include "incidents/job.hpp"

namespace clrtap::incidents {

/// The Unix socket on which `clrtap capture` reaches the daemon.
///
/// Any user may open a file in the state folder by name, but the socket's name is random. So only
/// users who may list the folder can connect, and the folder's owner, group and ACL decide who they
/// are.
class CaptureSocket {
 public:
  using Reply = std::function<void(const Result&)>;
  using Handler = std::function<void(const std::string& target, const Reply&)>;

  /// Serves until it is destroyed. Throws std::runtime_error.
  CaptureSocket(EventLoop& loop, const std::filesystem::path& state_directory, Handler handler);
  CaptureSocket(const CaptureSocket&) = delete;
  CaptureSocket& operator=(const CaptureSocket&) = delete;
  ~CaptureSocket();

  /// Whether the socket has gone from the state folder, so that nobody can connect.
  [[nodiscard]] bool is_removed() const;

 private:
  struct Listener;
  std::shared_ptr<Listener> listener_;
  std::filesystem::path path_;
};

/// Waits for the daemon to write an incident, and returns its folder, or nothing if no daemon is
/// there. Throws std::runtime_error.
std::optional<std::string> request_capture(const std::filesystem::path& state_directory,
                                           const std::string& target);

}  // namespace clrtap::incidents
