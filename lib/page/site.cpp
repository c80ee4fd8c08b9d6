#include "page/site.hpp"

namespace clrtap::page {

Site::Site(EventLoop& /*loop*/, Sources sources) : sources_{std::move(sources)} {}

std::optional<exporters::HttpResponse> Site::respond(std::string_view target) {
  if (target != "/") {
    return std::nullopt;
  }
  return exporters::HttpResponse{200, "clrtap is " + sources_.status() + ". See /metrics.\n"};
}

}  // namespace clrtap::page
