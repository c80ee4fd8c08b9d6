#include "sources/lttng/live/session_reader.hpp"

#include "base/archive.hpp"

namespace clrtap::lttng {

TraceReader& SessionReader::trace_at(std::string_view path) {
  // What follows the session's own folder, such as "ust/uid/1000/64-bit", is alike in each session.
  const std::size_t domain = path.rfind("ust/");
  const std::string key{domain == std::string_view::npos ? path : path.substr(domain)};
  const std::string_view folder = path.substr(0, path.size() - key.size());
  if (!traces_.empty() && folder != folder_) {
    throw SessionEnded{"another session has taken its name"};
  }
  folder_ = folder;
  if (traces_.size() >= max_traces && !traces_.contains(key)) {
    throw BadData{"the session has too many traces"};
  }
  const auto [position, is_new] = traces_.try_emplace(key);
  if (is_new) {
    const auto inherited = inherited_unbroken_since_.find(key);
    position->second.merge().note_gap(
        0, inherited == inherited_unbroken_since_.end() ? started_ : inherited->second);
  }
  return position->second;
}

void SessionReader::release(Nanos idle_progress) {
  if (!context_.remote_host.empty()) {
    idle_progress = context_.outgoing.end();
  }
  first_users_ = first_users_.value_or(traces_.size());
  Nanos progress = never;
  for (auto& [path, trace] : traces_) {
    const Nanos released = trace.merge().release(context_.sink);
    if (trace.merge().has_awaited_stream()) {
      progress = std::min(progress, released);
    }
  }
  progress_ = std::max(progress_, progress == never ? idle_progress : progress);
  context_.sink.on_progress(context_.host, counted_until());
}

bool SessionReader::has_user_without_streams() const {
  return std::ranges::any_of(traces_,
                             [](const auto& trace) { return trace.second.stream_count() == 0; });
}

void SessionReader::take_over_from(SessionReader& previous) {
  context_.incoming = previous.context_.outgoing;
  for (const auto& [path, trace] : previous.traces_) {
    inherited_unbroken_since_[path] =
        std::min(trace.merge().unbroken_since(), context_.incoming.end());
  }
}

Nanos SessionReader::newest_time() const {
  Nanos newest = 0;
  for (const auto& [path, trace] : traces_) {
    newest = std::max(newest, trace.merge().newest());
  }
  return newest;
}

void SessionReader::finish() {
  for (auto& [path, trace] : traces_) {
    trace.merge().flush(context_.sink, context_.outgoing.cut());
  }
}

void SessionReader::persist(Archive& archive) {
  archive.fields(1, name_, folder_, started_, context_.incoming, context_.outgoing, traces_,
                 inherited_unbroken_since_, progress_, first_users_);
}

}  // namespace clrtap::lttng
