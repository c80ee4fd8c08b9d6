#pragma once

#include <functional>
#include <optional>

#include "incidents/job.hpp"
#include "net/http_server.hpp"
#include "views/history.hpp"

namespace clrtap::views {

/// The page at `/`, its files, and the JSON under `/api/`.
class Site {
 public:
  /// Where the site gets its data. It calls none of these before the loop runs.
  struct Sources {
    /// Rates and quantiles cover the last `window` of event time.
    std::function<metrics::Snapshot(Nanos window)> snapshot;
    /// "ready", or why not.
    std::function<std::string()> status;
    /// Newest first.
    std::function<std::vector<incidents::Incident>()> incidents;
  };

  /// The span that the table's rates and quantiles cover.
  static constexpr Nanos table_window = 30 * second;

  Site(EventLoop& loop, Sources sources);
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  /// Nothing if the target is not one of the site's.
  std::optional<net::HttpResponse> respond(std::string_view target);

 private:
  Nanos sample();
  const metrics::Snapshot& recent();
  net::HttpResponse process(std::string_view id);

  Sources sources_;
  History history_;
  std::optional<metrics::Snapshot> recent_;  // Shared by all viewers, so more of them cost little.
  Nanos recent_time_ = 0;
};

}  // namespace clrtap::views
