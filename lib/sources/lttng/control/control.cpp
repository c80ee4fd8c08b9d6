#include "sources/lttng/control/control.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <lttng/lttng.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>

#include "base/files.hpp"

namespace clrtap::lttng::control {
namespace {

constexpr const char* channel_name = "clr";

template <class T, void (*Destroy)(T*)>
auto own(T* handle) {
  if (handle == nullptr) {
    throw std::runtime_error{"liblttng-ctl refused the session's settings"};
  }
  return std::unique_ptr<T, decltype(Destroy)>{handle, Destroy};
}

void check(int result, std::string_view action) {
  if (result < 0) {
    throw std::runtime_error{fmt::format("cannot {}: {}", action, lttng_strerror(result))};
  }
}

/// For the calls that return an lttng_error_code, whose success is not zero.
void check_code(lttng_error_code code, std::string_view action) {
  check(code == LTTNG_OK ? 0 : -code, action);
}

void copy_name(std::span<char> target, const std::string& name) {
  name.copy(target.data(), target.size() - 1);
}

/// From 2.15 the default is CTF 2, which the relay hides from viewers of protocol 2.4. The soname
/// is the same in every version, so the function is looked up and not linked.
void force_ctf_1_8(lttng_session_descriptor* descriptor) {
  constexpr int ctf_1_8 = 1;
  using SetFormat = int (*)(lttng_session_descriptor*, int);
  if (void* function = ::dlsym(RTLD_DEFAULT, "lttng_session_descriptor_set_trace_format")) {
    reinterpret_cast<SetFormat>(function)(descriptor, ctf_1_8);
  }
}

/// Buffers are per user. With per-process buffers, LTTng loses short-lived processes entirely.
lttng_domain user_space_domain() {
  lttng_domain domain{};
  domain.type = LTTNG_DOMAIN_UST;
  domain.buf_type = LTTNG_BUFFER_PER_UID;
  return domain;
}

auto open_session(const std::string& name, lttng_domain domain) {
  return own<lttng_handle, lttng_destroy_handle>(lttng_create_handle(name.c_str(), &domain));
}

/// The sessions, channels or events that liblttng-ctl lists. They point into the array that holds
/// them, so a copy of one must not outlive this.
template <class Item>
class Listing {
 public:
  /// Calls one of the library's lttng_list_* functions. An error gives no items.
  explicit Listing(auto list, auto... arguments) {
    Item* items = nullptr;
    result_ = list(arguments..., &items);
    items_.reset(items);
  }
  /// The number of items, or a negative error code.
  [[nodiscard]] int result() const { return result_; }
  [[nodiscard]] Item* begin() const { return items_.get(); }
  [[nodiscard]] Item* end() const { return begin() + std::max(result_, 0); }

 private:
  std::unique_ptr<Item, decltype(&std::free)> items_{nullptr, std::free};
  int result_ = 0;
};

/// Whether a rule is enabled and matches one of the runtime's tracepoints.
bool enables(lttng_event& rule, const char* tracepoint) {
  const auto names_it = [&](const char* pattern) { return ::fnmatch(pattern, tracepoint, 0) == 0; };
  // The runtime gives its tracepoints no level, and the default is TRACE_DEBUG_LINE.
  const bool at_its_level = rule.loglevel_type == LTTNG_EVENT_LOGLEVEL_ALL ||
                            rule.loglevel == LTTNG_LOGLEVEL_DEBUG_LINE ||
                            (rule.loglevel_type == LTTNG_EVENT_LOGLEVEL_RANGE &&
                             rule.loglevel > LTTNG_LOGLEVEL_DEBUG_LINE);
  for (int index = 0; index < lttng_event_get_exclusion_name_count(&rule); ++index) {
    const char* excluded = nullptr;
    if (lttng_event_get_exclusion_name(&rule, static_cast<std::size_t>(index), &excluded) == 0 &&
        names_it(excluded)) {
      return false;
    }
  }
  return rule.enabled != 0 && at_its_level && names_it(rule.name);
}

void add_channel(lttng_handle* handle, lttng_domain& domain, const Sizes& sizes) {
  const auto channel = own<lttng_channel, lttng_channel_destroy>(lttng_channel_create(&domain));
  copy_name(channel->name, channel_name);
  channel->enabled = 1;         // 2.13 ignores this, and 2.16 would record nothing without it.
  channel->attr.overwrite = 0;  // A full buffer discards and counts; it never makes the app wait.
  channel->attr.subbuf_size = sizes.sub_buffer_size;
  channel->attr.num_subbuf = sizes.sub_buffer_count;
  channel->attr.tracefile_size = sizes.ring_file_size;
  channel->attr.tracefile_count = sizes.ring_file_count;
  lttng_channel_set_monitor_timer_interval(channel.get(), 0);  // Only triggers use its samples.
  check(lttng_enable_channel(handle, channel.get()), "create the channel");

  for (const auto type :
       {LTTNG_EVENT_CONTEXT_VPID, LTTNG_EVENT_CONTEXT_VTID, LTTNG_EVENT_CONTEXT_PID_NS}) {
    lttng_event_context context{};
    context.ctx = type;
    check(lttng_add_context(handle, &context, nullptr, channel_name), "add a context");
  }
}

void enable(lttng_handle* handle, const clr::Tracepoint& tracepoint) {
  const auto event = own<lttng_event, lttng_event_destroy>(lttng_event_create());
  event->type = LTTNG_EVENT_TRACEPOINT;
  event->loglevel_type = LTTNG_EVENT_LOGLEVEL_ALL;
  event->loglevel = -1;
  copy_name(event->name, tracepoint.name);
  const char* filter = tracepoint.filter.empty() ? nullptr : tracepoint.filter.c_str();
  check(lttng_enable_event_with_exclusions(handle, event.get(), channel_name, filter, 0, nullptr),
        "enable " + tracepoint.name);
}

/// The relay of 2.13 files a session under the session daemon's id for it, but looks it up by its
/// own when asked whether the session has gone. Its ids start one higher, so it would find the
/// successor, and the old session would keep its buffers. Using up ids twice as fast keeps the two
/// apart.
void skip_a_session_id(const std::string& name) {
  const auto descriptor = own<lttng_session_descriptor, lttng_session_descriptor_destroy>(
      lttng_session_descriptor_create(name.c_str()));
  check_code(lttng_create_session_ext(descriptor.get()), "create a session");
  destroy_session(name, false);
}

}  // namespace

std::filesystem::path socket_directory() {
  std::filesystem::path system = system_socket_directory;
  if (::geteuid() == 0 || ::access((system / "client-lttng-sessiond").c_str(), W_OK) == 0) {
    return system;
  }
  const char* home = std::getenv(std::getenv("LTTNG_HOME") != nullptr ? "LTTNG_HOME" : "HOME");
  return std::filesystem::path{home == nullptr ? "/" : home} / ".lttng";
}

std::optional<std::vector<SessionState>> list_sessions() {
  const Listing<lttng_session> listed{lttng_list_sessions};
  if (listed.result() == -LTTNG_ERR_NO_SESSIOND) {
    return std::nullopt;
  }
  check(listed.result(), "list the sessions");
  std::vector<SessionState> sessions;
  for (const lttng_session& session : listed) {
    sessions.push_back({session.name, session.enabled != 0});
  }
  return sessions;
}

std::optional<Channel> intact_channel(const std::string& session) {
  const auto handle = open_session(session, user_space_domain());
  Channel found;
  for (const lttng_channel& channel : Listing<lttng_channel>{lttng_list_channels, handle.get()}) {
    if (channel.enabled != 0 && std::string_view{channel.name} == channel_name) {
      found.sizes = {channel.attr.subbuf_size, channel.attr.num_subbuf, channel.attr.tracefile_size,
                     channel.attr.tracefile_count};
    }
  }
  for (const lttng_event& event :
       Listing<lttng_event>{lttng_list_events, handle.get(), channel_name}) {
    if (event.enabled == 0) {
      return std::nullopt;
    }
    found.tracepoints.emplace_back(event.name);
  }
  return found.sizes == Sizes{} ? std::nullopt : std::optional{found};
}

std::vector<EventRule> rules_enabling(const std::string& session, const char* tracepoint) {
  const auto handle = open_session(session, user_space_domain());
  std::vector<EventRule> rules;
  for (const lttng_channel& channel : Listing<lttng_channel>{lttng_list_channels, handle.get()}) {
    for (lttng_event& rule : Listing<lttng_event>{lttng_list_events, handle.get(), channel.name}) {
      if (channel.enabled != 0 && enables(rule, tracepoint)) {
        rules.push_back({session, channel.name, rule.name});
      }
    }
  }
  return rules;
}

void start_session(const std::string& name, const Recipe& recipe, const Sizes& sizes) {
  skip_a_session_id(name + "-spacer");
  const auto descriptor = own<lttng_session_descriptor, lttng_session_descriptor_destroy>(
      lttng_session_descriptor_live_network_create(name.c_str(), recipe.relay_url.c_str(), nullptr,
                                                   recipe.live_timer / microsecond));
  force_ctf_1_8(descriptor.get());
  check_code(lttng_create_session_ext(descriptor.get()), "create the session");

  lttng_domain domain = user_space_domain();
  const auto handle = open_session(name, domain);
  add_channel(handle.get(), domain, sizes);
  for (const clr::Tracepoint& tracepoint : recipe.tracepoints) {
    enable(handle.get(), tracepoint);
  }
  check(lttng_start_tracing(name.c_str()), "start the session");
}

void destroy_session(const std::string& name, bool is_stalled) {
  if (is_stalled) {
    lttng_clear_session(name.c_str(), nullptr);  // It is meant to fail.
  }
  lttng_destruction_handle* started = nullptr;
  const lttng_error_code code = lttng_destroy_session_ext(name.c_str(), &started);
  if (started != nullptr) {
    // The session daemon logs an error if nobody takes its last reply.
    const auto handle = own<lttng_destruction_handle, lttng_destruction_handle_destroy>(started);
    lttng_destruction_handle_wait_for_completion(handle.get(), 250);
  }
  check_code(code == LTTNG_ERR_SESS_NOT_FOUND ? LTTNG_OK : code, "destroy an old session");
}

void destroy_sessions_starting_with(const std::string& prefix, const std::string& stalled) {
  for (const SessionState& session : list_sessions().value_or(std::vector<SessionState>{})) {
    if (session.name.starts_with(prefix)) {
      destroy_session(session.name, session.name == stalled);
    }
  }
}

bool is_listening(const Endpoint& endpoint) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (::getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found) !=
      0) {
    return false;
  }
  const auto addresses = own<addrinfo, freeaddrinfo>(found);
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    const FileDescriptor socket{::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    const timeval patience{.tv_sec = 1, .tv_usec = 0};
    ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
    if (::connect(socket.get(), address->ai_addr, address->ai_addrlen) == 0) {
      return true;
    }
  }
  return false;
}

}  // namespace clrtap::lttng::control
