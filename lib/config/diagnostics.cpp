#include "config/diagnostics.hpp"

#include "config/rules.hpp"
#include "config/setters.hpp"

namespace clrtap::config {
namespace {

inspect::Match parse_attach_rule(const Value& value) {
  inspect::Match match;
  config::apply(match_schema(match), value);
  if (!match.app && !match.command_line && !match.unit && !match.user) {
    value.fail("expected a 'match' with app, command_line, unit or user");
  }
  return match;
}

}  // namespace

Schema diagnostics_schema(eventpipe::Settings& settings) {
  return {
      {"diagnostics.listen", flag(settings.listen)},
      {"diagnostics.attach",
       [&](const Value& value) {
         for (const Value& item : value.items()) {
           settings.attach.push_back(parse_attach_rule(item));
         }
       }},
      {"diagnostics.buffer_size", size(settings.buffer_size, "1MiB", "1GiB")},
      {"diagnostics.renew_after_threads", count(settings.renew_after_threads, 10, 20'000)},
      {"diagnostics.limit", count(settings.limit, 1, 5000)},
      {"diagnostics.limit_per_user", count(settings.limit_per_user, 1, 5000)},
  };
}

}  // namespace clrtap::config
