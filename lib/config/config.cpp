#include "config/config.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "config/diagnostics.hpp"
#include "config/incidents.hpp"
#include "config/rules.hpp"
#include "config/schema.hpp"
#include "config/setters.hpp"

namespace clrtap::config {
namespace {

constexpr std::uint16_t carbon_port = 2003;

auto graphite_name(std::string& target, const char* pattern, const char* what) {
  return [=, &target](const Value& value) {
    target = value.text();
    if (target.size() > max_name_size || !inspect::Pattern{pattern}.matches_all_of(target)) {
      value.expected(what);
    }
  };
}

Schema graphite_schema(Config& config) {
  Graphite& graphite = config.graphite;
  return {
      {"graphite.address",
       [&](const Value& value) {
         for (const Value& item : value.items()) {
           if (!item.text().empty()) {
             graphite.addresses.push_back(item.as(parse_endpoint, carbon_port));
           }
         }
       }},
      {"graphite.prefix", graphite_name(graphite.format.prefix, R"([\w-]+(\.[\w-]+)*)",
                                        "letters, digits, _ and -, with single dots between")},
      {"graphite.host", graphite_name(graphite.format.host, R"([\w.-]+)", "a host name")},
      {"graphite.interval", whole_seconds(graphite.interval, "1h")},
      {"graphite.window", whole_seconds(config.processes.window, "1h")},
      {"graphite.queue_size", size(graphite.queue_size, "1KiB", "16GiB")},
      {"graphite.tags", flag(graphite.format.tags)},
      {"graphite.by_name", flag(graphite.format.by_name)},
  };
}

Schema lttng_schema(lttng::Settings& lttng, std::size_t& live_port) {
  return {
      {"lttng.relay", [&](const Value& value) { lttng.relay = value.as(parse_relay); }},
      {"lttng.live_port", count(live_port, 1, 65535)},
      {"lttng.relay_directory", folder(lttng.relay_directory)},
      {"lttng.start_daemons", flag(lttng.start_daemons)},
      {"lttng.live_timer", duration(lttng.live_timer, "10ms", "10s")},
      {"lttng.buffer_size", size(lttng.buffer_size, "64KiB", "16GiB")},
      {"lttng.ring_size", size(lttng.ring_size, "1MiB", "1024GiB")},
      {"lttng.stall_timeout", duration(lttng.stall_timeout, "100ms", "10m")},
      {"lttng.daemon_timeout", duration(lttng.daemon_timeout, "100ms", "10m")},
      {"lttng.replace_daemon_after", duration(lttng.replace_daemon_after, "1s", "24h")},
  };
}

Schema process_schema(process::Settings& processes) {
  Schema schema{
      {"processes.keep_exited", duration(processes.keep_exited, "1s", "24h")},
      {"processes.keep_silent", duration(processes.keep_silent, "1s", "30d")},
      {"processes.limit", count(processes.limit, 1, 1'000'000)},
      {"processes.names_per_metric", count(processes.names_per_metric, 2, 10'000)},
      {"processes.rules",
       [&](const Value& value) {
         for (const Value& item : value.items()) {
           processes.rules.push_back(parse_rule(item));
         }
       }},
  };
  for (std::size_t index = 0; index < clr::family_names.size(); ++index) {
    schema[fmt::format("metrics.{}", clr::family_names.at(index))] = [&,
                                                                      index](const Value& value) {
      processes.families.set(static_cast<clr::Family>(index), value.flag());
    };
  }
  return schema;
}

std::filesystem::path default_state_dir() {
  if (const char* given = std::getenv("CLRTAP_STATE_DIR"); given != nullptr && *given == '/') {
    return given;
  }
  if (::geteuid() == 0) {
    return system_state_dir;
  }
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  // `su` passes on the variable of the user who ran it.
  if (runtime != nullptr && *runtime == '/' && ::access(runtime, W_OK) == 0) {
    return std::filesystem::path{runtime} / "clrtap";
  }
  return fmt::format("/tmp/clrtap-{}", ::geteuid());
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

Config parse(const std::string& yaml, const std::string& name) {
  Config config{.state_dir = default_state_dir()};
  config.graphite.format.host = host_name();
  std::size_t live_port = 0;
  std::size_t collector_port = config.central.listen_address.port;
  bool send_only = false;
  Schema schema{
      {"state_dir", folder(config.state_dir)},
      {"log_level", choice(config.log_level, {{"debug", log::Level::debug},
                                              {"info", log::Level::info},
                                              {"warning", log::Level::warning},
                                              {"error", log::Level::error}})},
      {"web.listen_address",
       [&](const Value& value) { config.web.listen_address = value.as(parse_listen_address); }},
      {"web.config_file",
       [&](const Value& value) {
         config.web.config_file = std::filesystem::path{name}.parent_path() / value.text();
       }},
      {"web.timeout", duration(config.web.timeout, "100ms", "10m")},
      {"central.send_only", flag(send_only)},
      {"central.sessions", pattern(config.central.sessions)},
      {"central.listen_address",
       [&](const Value& value) { config.central.listen_address = value.as(parse_listen_address); }},
      {"central.collector_port", count(collector_port, 1, 65535)},
      {"prometheus.sum_by_app", flag(config.sum_by_app)},
  };
  IncidentKeys incidents = incident_keys(config.incidents);
  schema.merge(incidents.schema);
  schema.merge(graphite_schema(config));
  schema.merge(lttng_schema(config.lttng, live_port));
  schema.merge(diagnostics_schema(config.diagnostics));
  schema.merge(process_schema(config.processes));
  config::apply(schema, parse_document(yaml, name));
  incidents.finish();

  lttng::Settings& lttng = config.lttng;
  if (live_port != 0) {
    lttng.relay.live_port = static_cast<std::uint16_t>(live_port);
  }
  lttng.collector_port = send_only ? static_cast<std::uint16_t>(collector_port) : 0;
  if (lttng.relay_directory.empty()) {
    lttng.relay_directory = config.state_dir / "relay";
  }
  if (config.incidents.directory.empty()) {
    config.incidents.directory = default_incident_directory();
  }
  // A healthy stream gives a sign of life only once each live tick.
  lttng.stall_timeout = std::max(lttng.stall_timeout, 4 * lttng.live_timer);
  return config;
}

Config load(const std::filesystem::path& file) { return parse(read_document(file), file); }

}  // namespace clrtap::config
