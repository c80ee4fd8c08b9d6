#include "incidents/settings.hpp"

#include <unistd.h>

#include <charconv>
#include <memory>
#include <optional>

#include "base/files.hpp"
#include "config/setters.hpp"

namespace clrtap::incidents {
namespace {

using config::Schema, config::Value;

/// "20%" or 0.2.
double parse_share(std::string_view text) {
  double number = 0;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  const std::string_view unit{end, text.end()};
  number /= unit.empty() ? 1 : 100;
  if ((unit.empty() || unit == "%" || unit == " %") && number > 0 && number < 1) {
    return number;
  }
  throw std::invalid_argument{"a share above 0% and below 100%, such as 20%"};
}

double parse_limit(Measure measure, const std::string& text) {
  const std::string_view amount{text.data(), text.size() - (text.ends_with("/s") ? 2 : 0)};
  switch (measure) {
    case Measure::gc_pause:
      return in_seconds(config::parse_duration(text, "1us", "1h"));
    case Measure::paused_share:
      return parse_share(text);
    case Measure::heap_size:
      return static_cast<double>(config::parse_size(text, "1KiB", "65536GiB"));
    case Measure::allocation_rate:
      return static_cast<double>(config::parse_size(amount, "1KiB", "1024GiB"));
    default:
      return static_cast<double>(config::parse_count(amount, 1, 1'000'000'000));
  }
}

/// Reads one mapping of the config. Each limit in it makes a rule, and those rules share its other
/// keys.
class RuleGroup {
 public:
  Schema schema() {
    Schema schema = inspect::match_keys(shared_.match);
    schema["for"] = config::duration(shared_.duration, "1s", "24h");
    schema["command_timeout"] = config::duration(shared_.command_timeout, "100ms", "1h");
    schema["command"] = [this](const Value& value) {
      command_.emplace(value);
      for (const Value& word : value.items()) {
        shared_.command.push_back(word.text());
      }
      if (shared_.command.size() == 1 && shared_.command.front().find(' ') != std::string::npos) {
        value.expected("a list of the program and its arguments, as no shell splits it");
      }
    };
    for (const Measure measure : limited_measures) {
      schema[std::string{name_of(measure)} + "_over"] = [this, measure](const Value& value) {
        limits_.emplace_back(
            measure, value.as([&](const std::string& text) { return parse_limit(measure, text); }));
      };
    }
    return schema;
  }

  [[nodiscard]] bool has_limit() const { return !limits_.empty(); }

  void add_to(std::vector<Rule>& rules) const {
    if (command_ && !has_limit()) {
      command_->fail("this would never run; expected a limit beside it, such as gc_pause_over");
    }
    for (const auto& [measure, limit] : limits_) {
      Rule& rule = rules.emplace_back(shared_);
      rule.measure = measure;
      rule.limit = limit;
    }
  }

 private:
  Rule shared_;
  std::optional<Value> command_;
  std::vector<std::pair<Measure, double>> limits_;
};

/// Under /var/lib/clrtap for a user who may write there, and otherwise in the user's home.
std::filesystem::path default_directory() {
  if (::geteuid() != 0 && ::access("/var/lib/clrtap", W_OK) != 0) {
    if (const auto state = path_from_environment("XDG_STATE_HOME"); !state.empty()) {
      return state / "clrtap/incidents";
    }
    if (const auto home = path_from_environment("HOME"); !home.empty()) {
      return home / ".local/state/clrtap/incidents";
    }
  }
  return "/var/lib/clrtap/incidents";
}

}  // namespace

config::Keys keys(Settings& settings) {
  settings.directory = default_directory();
  const auto general = std::make_shared<RuleGroup>();
  Schema schema = general->schema();
  schema["directory"] = config::folder(settings.directory);
  schema["before"] = config::duration(settings.before, "1s", "10m");
  schema["after"] = config::duration(settings.after, "0s", "30s");
  schema["cooldown"] = config::duration(settings.cooldown, "1s", "30d");
  schema["max_count"] = config::count(settings.max_count, 1, 10'000);
  schema["max_size"] = config::size(settings.max_size, "1MiB", "65536GiB");
  schema["rules"] = [&settings](const Value& list) {
    for (const Value& item : list.items()) {
      RuleGroup group;
      config::apply(group.schema(), item);
      if (!group.has_limit()) {
        item.fail("expected a limit, such as gc_pause_over");
      }
      group.add_to(settings.rules);
    }
  };
  config::Keys keys{.finish = [general, &settings] { general->add_to(settings.rules); }};
  for (auto& [key, handler] : schema) {
    keys.schema["incidents." + key] = std::move(handler);
  }
  return keys;
}

}  // namespace clrtap::incidents
