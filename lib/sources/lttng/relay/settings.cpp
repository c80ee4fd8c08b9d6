#include "sources/lttng/relay/settings.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "config/setters.hpp"

namespace clrtap::lttng {
namespace {

/// "net://HOST[:CONTROL[:DATA]]". The live port is the one after the data port.
Relay parse_relay(const std::string& text) {
  static const RE2 form{
      fmt::format("net6?://{}(?::([0-9]+))?(?::([0-9]+))?/?", config::host_pattern)};
  std::string address;
  std::string name;
  std::string control;
  std::string data;
  if (!RE2::FullMatch(text, form, &address, &name, &control, &data)) {
    throw std::invalid_argument{"net://HOST[:CONTROL_PORT[:DATA_PORT]], such as net://127.0.0.1"};
  }
  const Relay defaults;
  const std::uint16_t data_port = config::port_or(data, defaults.data_port);
  return {address + name, config::port_or(control, defaults.control_port), data_port,
          config::port_or({}, data_port + 1U)};
}

/// Keys whose effect depends on another key.
struct PortKeys {
  std::uint16_t live_port = 0;  // Zero leaves the one that follows from lttng.relay.
  std::uint16_t central_port = default_central_port;
  bool send_only = false;
};

}  // namespace

config::Keys keys(Settings& settings, const std::filesystem::path& state_dir) {
  using config::count, config::duration, config::flag, config::size;
  const auto ports = std::make_shared<PortKeys>();
  config::Schema schema{
      {"lttng.relay", [&](const config::Value& value) { settings.relay = value.as(parse_relay); }},
      {"lttng.live_port", count(ports->live_port, 1, 65535)},
      {"lttng.relay_directory", config::folder(settings.relay_directory)},
      {"lttng.start_daemons", flag(settings.start_daemons)},
      {"lttng.live_timer", duration(settings.live_timer, "10ms", "10s")},
      {"lttng.buffer_size", size(settings.buffer_size, "64KiB", "16GiB")},
      {"lttng.ring_size", size(settings.ring_size, "1MiB", "1024GiB")},
      {"lttng.stall_timeout", duration(settings.stall_timeout, "100ms", "10m")},
      {"lttng.daemon_timeout", duration(settings.daemon_timeout, "100ms", "10m")},
      {"lttng.replace_daemon_after", duration(settings.replace_daemon_after, "1s", "24h")},
      {"central.send_only", flag(ports->send_only)},
      {"central.collector_port", count(ports->central_port, 1, 65535)},
  };
  const auto finish = [ports, &settings, &state_dir] {
    if (ports->live_port != 0) {
      settings.relay.live_port = ports->live_port;
    }
    settings.central_port = ports->send_only ? ports->central_port : 0;
    if (settings.relay_directory.empty()) {
      settings.relay_directory = state_dir / "relay";
    }
    // A healthy stream gives a sign of life only once each live tick.
    settings.stall_timeout = std::max(settings.stall_timeout, 4 * settings.live_timer);
  };
  return {std::move(schema), finish};
}

}  // namespace clrtap::lttng
