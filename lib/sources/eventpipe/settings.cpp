#include "sources/eventpipe/settings.hpp"

#include "config/setters.hpp"

namespace clrtap::eventpipe {

config::Keys keys(Settings& settings) {
  using config::count, config::size;
  const auto read_rule = [](const config::Value& rule) { return inspect::read_match(rule); };
  return {.schema = {
              {"diagnostics.listen", config::flag(settings.listen)},
              {"diagnostics.attach", config::list(settings.attach, read_rule)},
              {"diagnostics.buffer_size", size(settings.buffer_size, "1MiB", "1GiB")},
              {"diagnostics.renew_after_threads", count(settings.renew_after_threads, 10, 20'000)},
              {"diagnostics.limit", count(settings.limit, 1, 5000)},
              {"diagnostics.limit_per_user", count(settings.limit_per_user, 1, 5000)},
          }};
}

}  // namespace clrtap::eventpipe
