#include "daemon_config/config.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "config/setters.hpp"

namespace clrtap::config {
namespace {

std::filesystem::path default_state_dir() {
  if (auto given = path_from_environment("CLRTAP_STATE_DIR"); !given.empty()) {
    return given;
  }
  if (::geteuid() == 0) {
    return system_state_dir;
  }
  // After `su`, this variable still names the folder of the user who ran it.
  const auto runtime = path_from_environment("XDG_RUNTIME_DIR");
  if (::access(runtime.c_str(), W_OK) == 0) {
    return runtime / "clrtap";
  }
  return fmt::format("/tmp/clrtap-{}", ::geteuid());
}

}  // namespace

Config parse(const std::string& yaml, const std::string& name) {
  using enum log::Level;
  Config config{.state_dir = default_state_dir()};
  const Choices<log::Level> levels{
      {"debug", debug}, {"info", info}, {"warning", warning}, {"error", error}};
  std::vector<Keys> modules{
      {.schema = {{"state_dir", folder(config.state_dir)},
                  {"log_level", choice(config.log_level, levels)}}},
      net::keys(config.web, std::filesystem::path{name}.parent_path()),
      lttng::keys(config.lttng, config.state_dir),
      central::keys(config.central),
      eventpipe::keys(config.diagnostics),
      process::keys(config.processes),
      incidents::keys(config.incidents),
  };
  std::apply([&](auto&... settings) { (modules.push_back(exporters::keys(settings)), ...); },
             config.exporter_settings());
  config::apply(modules, parse_document(yaml, name));
  return config;
}

Config load(const std::filesystem::path& file) { return parse(read_document(file), file); }

exporters::Exporters make_exporters(Config& config, const exporters::Context& context) {
  exporters::Exporters all;
  std::apply([&](auto&... settings) { (all.push_back(make_exporter(settings, context)), ...); },
             config.exporter_settings());
  return all;
}

}  // namespace clrtap::config
