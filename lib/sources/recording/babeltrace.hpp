#pragma once

#include <babeltrace2/babeltrace.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

/// Owners for libbabeltrace2's objects. Its errors become BadData.
namespace clrtap::recording::babeltrace {

template <auto Put>
struct Putter {
  void operator()(const auto* object) const { Put(object); }
};
template <class T, auto Put>
using Handle = std::unique_ptr<T, Putter<Put>>;

/// The library's reader of CTF folders.
class CtfPlugin {
 public:
  CtfPlugin();

  /// The same text for the folders that are parts of one trace, such as its rotated chunks.
  [[nodiscard]] std::string trace_identity(const std::filesystem::path& folder) const;
  [[nodiscard]] const bt_component_class_source* source() const { return source_; }

 private:
  Handle<const bt_plugin, bt_plugin_put_ref> plugin_;
  const bt_component_class_source* source_ = nullptr;
};

/// The messages of one stream, which must not outlive its Trace.
class Stream {
 public:
  explicit Stream(bt_message_iterator* iterator) : iterator_{iterator} {}
  Stream(Stream&& other) noexcept
      : iterator_{other.iterator_}, batch_{std::exchange(other.batch_, {})} {}
  Stream& operator=(Stream&&) = delete;
  ~Stream();

  /// Valid until the next call. Null at the end. After that, or an error, do not call it again.
  const bt_message* next();

 private:
  bt_message_iterator* iterator_;
  std::span<const bt_message*> batch_;  // The first is the current one.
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
