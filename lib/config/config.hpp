#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/endpoint.hpp"
#include "base/log.hpp"
#include "export/graphite/graphite.hpp"
#include "incidents/settings.hpp"
#include "process/process_table.hpp"
#include "sources/central/settings.hpp"
#include "sources/eventpipe/settings.hpp"
#include "sources/lttng/relay/settings.hpp"

namespace clrtap::config {

/// Says what is wrong and where: "FILE:LINE: KEY: ...".
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The default for root and for the packaged units.
constexpr const char* system_state_dir = "/run/clrtap";

struct Web {
  Endpoint listen_address{"127.0.0.1", 10464};
  Nanos timeout = 10 * second;
  std::filesystem::path config_file;  // Read by load_web_config, as apps' users may not be let to.
  bool operator==(const Web&) const = default;
};

struct Graphite {
  std::vector<Endpoint> addresses;
  exporters::GraphiteFormat format;
  Nanos interval = 10 * second;
  std::uint64_t queue_size = 128 * lttng::mebibyte;
};

/// A checked config, with every default filled in. config/clrtap.yaml explains the keys.
struct Config {
  std::filesystem::path state_dir;
  log::Level log_level = log::Level::info;
  Web web;
  bool sum_by_app = false;
  Graphite graphite;
  lttng::Settings lttng;
  central::Settings central;
  eventpipe::Settings diagnostics;
  process::Settings processes;
  incidents::Settings incidents;
};

/// The defaults if `file` is empty. Throws Error.
Config load(const std::filesystem::path& file);
/// `name` stands for the file in errors.
Config parse(const std::string& yaml, const std::string& name);

}  // namespace clrtap::config
