#include "daemon_config/config.hpp"

#include <re2/re2.h>

#include "base/files.hpp"
#include "unit/catch.hpp"

namespace clrtap::config::tests {

std::string replaced(std::string text, const char* pattern, const char* replacement) {
  REQUIRE(RE2::GlobalReplace(&text, pattern, replacement) > 0);
  return text;
}

std::string shipped() {
  return read_file(SOURCE_DIRECTORY "/config/clrtap.yaml", 1U << 20U).value();
}

auto plain_values(const Config& config) {
  const process::Settings& processes = config.processes;
  lttng::Settings lttng = config.lttng;
  lttng.relay_directory.clear();  // It follows state_dir, whose default depends on the user.
  return std::tuple{config.log_level,
                    config.web.listen_address,
                    config.web.timeout,
                    config.graphite.format.tags,
                    config.prometheus.sum_by_app,
                    config.graphite.interval,
                    config.graphite.queue_size,
                    config.graphite.format.prefix,
                    config.graphite.format.by_name,
                    lttng,
                    processes.window,
                    processes.families,
                    processes.limit,
                    processes.keep_exited,
                    processes.keep_silent,
                    processes.names_per_metric};
}

TEST_CASE("the shipped config shows the defaults, however it is saved") {
  const std::string all_keys = replaced(shipped(), R"((?m)^( *)#([a-z]|  ))", R"(\1\2)");
  const std::string text = GENERATE_COPY(
      as<std::string>{}, all_keys, replaced(all_keys, "\n", "\r\n"), replaced(all_keys, "\n", "\r"),
      "\xEF\xBB\xBF" + all_keys, "\xEF\xBB\xBF" + replaced(all_keys, "\n", "\r\n"),
      "---\n" + all_keys + "\n---\n",
      replaced(all_keys, R"((?m): ([0-9][^ \n]*|true|false)$)", R"(: "\1")"),
      replaced(all_keys, "(?m)$", "  "),
      replaced(all_keys, R"((?m): ([0-9.]+)(s|MiB)$)", R"(: \1 \2)"));
  const Config config = parse(text, "f");
  CHECK((plain_values(config) == plain_values(load({}))));
  CHECK((config.graphite.addresses == std::vector<Endpoint>{{"carbon.example", 2003}}));
  CHECK(config.processes.rules.size() == 2);
}

TEST_CASE("empty files, sections and values mean the defaults") {
  const std::string text =
      GENERATE(as<std::string>{}, "", "# only this", "web:\ngraphite: {}\nlttng: ~",
               "graphite:\n  address:\n  interval:\n", "graphite: {address: ''}", shipped());
  const Config config = parse(text, "f");
  CHECK((plain_values(config) == plain_values(load({}))));
  CHECK(config.graphite.addresses.empty());
}

TEST_CASE("values are read as people write them") {
  const Config config = parse(R"(
state_dir: /run/a//b/
web.listen_address: ":9"
incidents.before: 2m
graphite: {address: [one, "[::1]:2103"], window: 1m30s, queue_size: 1.5 GB}
lttng: {relay: "net://relay:7000:7001", ring_size: 2G, live_timer: 1s}
)",
                              "f");
  CHECK(config.lttng.relay_directory == "/run/a/b/relay");
  CHECK(config.web.listen_address.text() == ":9");
  CHECK((config.graphite.addresses == std::vector<Endpoint>{{"one", 2003}, {"::1", 2103}}));
  CHECK(config.incidents.before == 2 * minute);
  CHECK(config.processes.window == 90 * second);
  CHECK(config.graphite.queue_size == 1'500'000'000);
  CHECK((config.lttng.relay == lttng::Relay{"relay", 7000, 7001, 7002}));
  CHECK(config.lttng.ring_size == 2048 * lttng::mebibyte);
  CHECK(config.lttng.stall_timeout == 4 * second);
}

TEST_CASE("a near miss names file, line, key and cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"\ngraphit:\n  prefix: a", "f:2: graphit: unknown key; did you mean 'graphite'?"},
      {"web:\n  listen-address: a:1",
       "f:2: web.listen-address: unknown key; did you mean 'listen_address'?"},
      {"graphite:\naddress: a", "f:2: address: unknown key; did you mean 'graphite.address'?"},
      {"lttng:\n  colour: red", "f:2: lttng.colour: unknown key; expected one of buffer_size, "},
      {"graphite:\n  address:a:2003", "f:1: graphite: expected 'key: value' lines, with a space"},
      {"graphite:\n\taddress: a", "indent with spaces"},
      {"web:\n  timeout:\u00a01s\n  listen_address: a:1", "has a no-break space"},
      {"```yaml\nweb:\n```", "remove the ``` lines"},
      {"graphite:\n  interval: 10", "f:2: graphite.interval: expected a duration with a unit"},
      {"graphite:\n  interval: 1,5s", "but found '1,5s'"},
      {"graphite:\n  interval: 1.5s", "expected a whole number of seconds"},
      {"graphite:\n  address: tcp://a:2003", "HOST:PORT with no scheme"},
      {"graphite:\n  address: a:70000", "a port from 1 to 65535"},
      {"graphite:\n  prefix: a..b", "single dots"},
      {"graphite: {}\nweb: {}\ngraphite: {}", "f:3: graphite: this key is given twice"},
      {"lttng:\n  relay: 127.0.0.1", "expected net://HOST"},
      {"lttng:\n  ring_size: 64mb", "a size with a unit (KiB, MiB, GiB)"},
      {"metrics:\n  gc: maybe", "f:2: metrics.gc: expected true or false"},
      {"incidents:\n  command: [a]", "f:2: incidents.command: this would never run"},
      {"state_dir: ~/state", "the absolute path"},
      {"log_level: info\n---\nlog_level: debug", "f:3: expected one YAML document"},
      {"processes:\n  rules:\n    - name: a", "f:3: processes.rules[0]: expected a 'match'"},
      {"processes:\n  rules:\n    - match: {app: '*a'}", "rules[0].match.app: expected a regular"},
      {"processes:\n  rules:\n    - labels: {pid: 1}", "already uses this label"},
      {"web: " + std::string(5000, '['), "not valid YAML"},
  }));
  CHECK_THROWS_WITH(parse(text, "f"), containing(message));
}

}  // namespace clrtap::config::tests
