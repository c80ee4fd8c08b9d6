#include "views/site.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "views/documents.hpp"

namespace clrtap::views {
namespace {

struct Asset {
  std::string_view path;
  std::string_view content_type;
  std::string_view content;
};

constexpr auto assets = std::to_array<Asset>({
#include "page_assets.inc"
});

net::HttpResponse page_response(unsigned status, std::string body, std::string_view type) {
  return {status,
          std::move(body),
          type,
          {{"Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
            "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
           {"Referrer-Policy", "no-referrer"},
           {"Cache-Control", "no-store"}}};
}

}  // namespace

Site::Site(EventLoop& loop, Sources sources) : sources_{std::move(sources)} {
  loop.repeat([this, started = false]() mutable {
    return std::exchange(started, true) ? sample() : second;
  });
}

Nanos Site::sample() {
  recent_.reset();
  history_.add(monotonic_now(), sources_.snapshot(history_.window()));
  return history_.interval();
}

const metrics::Snapshot& Site::recent() {
  if (!recent_ || elapsed(recent_time_, monotonic_now()) > history_.interval() / 5) {
    recent_.reset();  // Frees the old snapshot before the next is taken.
    recent_ = sources_.snapshot(table_window);
    recent_time_ = monotonic_now();
  }
  return *recent_;
}

std::optional<net::HttpResponse> Site::respond(std::string_view target) {
  constexpr std::string_view one_process = "/api/processes/";
  const std::string_view path = target.substr(0, target.find('?'));
  if (path == "/api/processes") {
    return page_response(200, overview_json(recent(), sources_.status(), sources_.incidents()),
                         "application/json");
  }
  if (path.starts_with(one_process)) {
    return process(path.substr(one_process.size()));
  }
  for (const Asset& asset : assets) {
    if (asset.path == path) {
      return page_response(200, std::string{asset.content}, asset.content_type);
    }
  }
  return std::nullopt;
}

net::HttpResponse Site::process(std::string_view id) {
  std::uint64_t number = 0;
  const auto parsed = std::from_chars(id.data(), id.data() + id.size(), number);
  const auto& processes = recent().subjects;
  const auto found = std::ranges::find(processes, number, &metrics::Subject::id);
  if (parsed.ptr != id.data() + id.size() || found == processes.end()) {
    return {404, "No process has that id. See /api/processes.\n"};
  }
  const auto unix_offset =
      static_cast<std::int64_t>(unix_now() - monotonic_now()) / static_cast<std::int64_t>(second);
  return page_response(200, process_json(*found, history_, unix_offset), "application/json");
}

}  // namespace clrtap::views
