#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/endpoint.hpp"
#include "base/time.hpp"
#include "config/schema.hpp"

namespace clrtap::lttng {

/// Where a central collector answers its senders, unless the config says otherwise.
constexpr std::uint16_t default_central_port = 10465;

constexpr std::uint64_t mebibyte = std::uint64_t{1024} * 1024;

struct Relay {
  std::string host = "127.0.0.1";
  std::uint16_t control_port = 5342;
  std::uint16_t data_port = 5343;
  std::uint16_t live_port = 5344;

  [[nodiscard]] Endpoint live() const { return {host, live_port}; }
  [[nodiscard]] bool on_loopback() const {
    return host == "localhost" || host == "::1" ||
           (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
  }
  bool operator==(const Relay&) const = default;
};

struct Settings {
  Relay relay;
  /// Where the relay writes, so that old sessions' folders can be removed.
  std::filesystem::path relay_directory;
  bool start_daemons = true;
  /// If set, a central collector beside the relay reads the session, and answers on this port.
  std::uint16_t central_port = 0;
  /// How often LTTng passes on what the apps have written, and how often clrtap asks for it.
  Nanos live_timer = 250 * millisecond;
  /// Shared memory, and the relay's files, for each Unix user that runs an app, over all CPUs.
  /// Where unset, they follow from the host's room: see sizes_for().
  std::optional<std::uint64_t> buffer_size;
  std::optional<std::uint64_t> ring_size;
  /// How long a stream may give neither data nor a sign of life.
  Nanos stall_timeout = 2500 * millisecond;
  /// How long a daemon may take to answer.
  Nanos daemon_timeout = 3 * second;
  /// How long a daemon may hang, or someone else's stay away, before clrtap starts a new one.
  Nanos replace_daemon_after = 60 * second;

  [[nodiscard]] bool is_sender() const { return central_port != 0; }
  [[nodiscard]] Endpoint central() const { return {relay.host, central_port}; }
  /// The relay's port that this host must be able to reach.
  [[nodiscard]] Endpoint relay_contact() const {
    return {relay.host, is_sender() ? relay.control_port : relay.live_port};
  }
  bool operator==(const Settings&) const = default;
};

/// The keys under `lttng`, and the two under `central` that make this host a sender. The default
/// of `relay_directory` is under `state_dir`, as that is once the file has been read.
config::Keys keys(Settings& settings, const std::filesystem::path& state_dir);

}  // namespace clrtap::lttng
