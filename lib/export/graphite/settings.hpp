#pragma once

#include "base/endpoint.hpp"
#include "base/time.hpp"
#include "config/schema.hpp"
#include "export/exporter.hpp"

namespace clrtap::exporters {

struct GraphiteFormat {
  std::string prefix = "dotnet";
  std::string host;      // Used for subjects that have no host of their own.
  bool tags = false;     // Host, app, slot and labels as tags, not as nodes of the path.
  bool by_name = false;  // Whether to write the series by type and method, a file for each name.
};

struct GraphiteSettings {
  std::vector<Endpoint> addresses;
  GraphiteFormat format;
  Nanos interval = 10 * second;
  std::uint64_t queue_size = std::uint64_t{128} << 20U;  // In bytes, for each address.
};

/// The keys under `graphite`, but for `window`, which is not Graphite's alone.
config::Keys keys(GraphiteSettings& settings);

/// Sends a snapshot to every address at each multiple of the interval.
std::unique_ptr<Exporter> make_exporter(const GraphiteSettings& settings, const Context& context);

}  // namespace clrtap::exporters
