#pragma once

#include <functional>
#include <optional>

#include "export/http_server.hpp"
#include "metrics/snapshot.hpp"

namespace clrtap::page {

/// The page at `/`.
class Site {
 public:
  /// Neither may be called before the loop runs.
  struct Sources {
    /// Rates and quantiles cover the last `window` of event time.
    std::function<metrics::Snapshot(Nanos window)> snapshot;
    /// "ready", or why not.
    std::function<std::string()> status;
  };

  Site(EventLoop& loop, Sources sources);

  /// Nothing if the target is not one of the site's.
  std::optional<exporters::HttpResponse> respond(std::string_view target);

 private:
  Sources sources_;
};

}  // namespace clrtap::page
