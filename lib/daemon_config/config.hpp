#pragma once

#include <filesystem>
#include <string>
#include <tuple>

#include "base/log.hpp"
#include "export/graphite/settings.hpp"
#include "export/prometheus/exporter.hpp"
#include "incidents/settings.hpp"
#include "net/settings.hpp"
#include "process/settings.hpp"
#include "sources/central/settings.hpp"
#include "sources/eventpipe/settings.hpp"
#include "sources/lttng/relay/settings.hpp"

namespace clrtap::config {

/// The default for root and for the packaged units.
constexpr const char* system_state_dir = "/run/clrtap";

/// Every module's settings, checked and with every default filled in. config/clrtap.yaml explains
/// the keys.
struct Config {
  std::filesystem::path state_dir;
  log::Level log_level = log::Level::info;
  net::WebSettings web;
  exporters::PrometheusSettings prometheus;
  exporters::GraphiteSettings graphite;
  lttng::Settings lttng;
  central::Settings central;
  eventpipe::Settings diagnostics;
  process::Settings processes;
  incidents::Settings incidents;

  /// The one list of exporters. See exporters::Exporter.
  auto exporter_settings() { return std::tie(prometheus, graphite); }
};

/// The defaults if `file` is empty. Throws Error.
Config load(const std::filesystem::path& file);
/// `name` stands for the file in errors.
Config parse(const std::string& yaml, const std::string& name);

/// One exporter of each kind. They keep references into `config`.
exporters::Exporters make_exporters(Config& config, const exporters::Context& context);

}  // namespace clrtap::config
