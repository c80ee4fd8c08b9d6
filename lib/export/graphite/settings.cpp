#include "export/graphite/settings.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "config/setters.hpp"

namespace clrtap::exporters {
namespace {

using config::Value;

constexpr std::uint16_t carbon_port = 2003;

auto graphite_name(std::string& target, const char* pattern, const char* what) {
  return [=, &target](const Value& value) {
    target = value.text();
    if (target.size() > max_name_size || !Pattern{pattern}.matches_all_of(target)) {
      value.expected(what);
    }
  };
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

config::Keys keys(GraphiteSettings& settings) {
  settings.format.host = host_name();
  return {
      .schema = {
          {"graphite.address",
           [&](const Value& value) {
             for (const Value& item : value.items()) {
               if (!item.text().empty()) {
                 settings.addresses.push_back(item.as(config::parse_endpoint, carbon_port));
               }
             }
           }},
          {"graphite.prefix", graphite_name(settings.format.prefix, R"([\w-]+(\.[\w-]+)*)",
                                            "letters, digits, _ and -, with single dots between")},
          {"graphite.host", graphite_name(settings.format.host, R"([\w.-]+)", "a host name")},
          {"graphite.interval", config::whole_seconds(settings.interval, "1h")},
          {"graphite.queue_size", config::size(settings.queue_size, "1KiB", "16GiB")},
          {"graphite.tags", config::flag(settings.format.tags)},
          {"graphite.by_name", config::flag(settings.format.by_name)},
      }};
}

}  // namespace clrtap::exporters
