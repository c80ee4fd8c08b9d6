#pragma once

#include <filesystem>
#include <memory>

#include "base/event_loop.hpp"
#include "sources/eventpipe/context.hpp"

namespace clrtap::eventpipe {

/// The second source of events: the diagnostics sockets of apps that connect to clrtap's, and of
/// those that a rule attaches to. It keeps nothing that a checkpoint needs.
class Source {
 public:
  Source(EventLoop& loop, Context context, std::filesystem::path state_directory);
  ~Source();

  void start();
  /// Call it when the settings have changed.
  void reconfigure();
  /// Listens anew if the socket has been removed from the state folder.
  void restore_socket();

 private:
  class Links;
  std::shared_ptr<Links> links_;
};

}  // namespace clrtap::eventpipe
