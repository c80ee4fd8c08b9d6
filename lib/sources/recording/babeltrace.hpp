#pragma once

#include <babeltrace2/babeltrace.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

/// RAII wrappers for libbabeltrace2's objects. The library's errors are thrown as BadData.
namespace clrtap::recording::babeltrace {

template <auto Put>
struct Releaser {
  void operator()(const auto* object) const { Put(object); }
};
template <class T, auto Put>
using Handle = std::unique_ptr<T, Releaser<Put>>;

/// The library's reader of CTF folders.
class CtfPlugin {
 public:
  CtfPlugin();

  /// A key shared by all folders that are parts of one trace, such as its rotated chunks.
  [[nodiscard]] std::string trace_identity(const std::filesystem::path& folder) const;
  [[nodiscard]] const bt_component_class_source* source() const { return source_; }

 private:
  Handle<const bt_plugin, bt_plugin_put_ref> plugin_;
  const bt_component_class_source* source_ = nullptr;
};

/// Iterates over the messages of one stream. A Stream must not outlive its Trace.
class Stream {
 public:
  explicit Stream(bt_message_iterator* iterator) : iterator_{iterator} {}
  Stream(Stream&& other) noexcept
      : iterator_{other.iterator_}, batch_{std::exchange(other.batch_, {})} {}
  Stream& operator=(Stream&&) = delete;
  ~Stream();

  /// The next message, which is valid until the next call, or null at the end. Do not call next()
  /// again after the end or an error.
  const bt_message* next();

 private:
  bt_message_iterator* iterator_;
  std::span<const bt_message*> batch_;  // The first message is the current one.
};

/// One trace, with an iterator for each stream. The library's own muxer is not used: it stops every
/// stream at an error in one, and refuses traces whose clocks it cannot compare.
class Trace {
 public:
  Trace(const CtfPlugin& plugin, const std::vector<std::filesystem::path>& folders);

  [[nodiscard]] std::vector<Stream>& streams() { return streams_; }

 private:
  Handle<bt_graph, bt_graph_put_ref> graph_;
  std::vector<Stream> streams_;
};

}  // namespace clrtap::recording::babeltrace
