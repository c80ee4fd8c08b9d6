#include "process/identity.hpp"

#include "inspect/naming.hpp"

namespace clrtap::process {
namespace {

constexpr std::string_view command_line_lookup = "command line";
constexpr std::string_view user_lookup = "user's name";

/// How long to wait for a process to load its entry assembly. After that, the app is named
/// "unknown".
constexpr Nanos naming_timeout = 5 * second;
/// RuntimeStart is among a process's first events, so events this much older than a RuntimeStart
/// belong to an earlier process with the same pid.
constexpr Nanos start_event_slack = 500 * millisecond;

}  // namespace

void Identity::learn(const clr::Origin& origin, const clr::RuntimeStart& start) {
  runtime_started_ = origin.time;
  facts_.runtime_version = inspect::runtime_version(start);
  facts_.gc_mode = inspect::gc_mode(start);
}

void Identity::learn(const clr::Origin& origin, const clr::AssemblyLoad& load) {
  // The entry assembly is the first that is not the framework's.
  if (facts_.app.empty() && origin.time < entry_assembly_time_) {
    if (std::string name = inspect::app_of_assembly(load.full_name); !name.empty()) {
      entry_assembly_ = std::move(name);
      entry_assembly_time_ = origin.time;
    }
  }
}

void Identity::learn(const clr::Origin& origin, const clr::ModuleLoad& load) {
  const std::filesystem::path file{load.path};
  if (file.is_absolute()) {  // A dynamic module has only a name.
    learn(origin, clr::AssemblyLoad{file.stem().native()});
  }
}

void Identity::learn_runtime(const std::string& version, const std::string& entry_assembly) {
  has_answered_ = true;
  if (facts_.runtime_version.empty()) {
    facts_.runtime_version = version;
  }
  if (!entry_assembly.empty()) {
    facts_.stated_assembly = entry_assembly;
  }
}

bool Identity::rules_out_start_after(Nanos span) const {
  // A runtime answers on its socket before it has started, on a busy machine long before.
  return runtime_started_ != never || span > (has_answered_ ? naming_timeout : start_event_slack);
}

bool Identity::begin_description_lookup() {
  if (std::exchange(has_asked_for_description_, true)) {
    return false;
  }
  lookup_wait_ = {command_line_lookup, monotonic_now()};
  return true;
}

void Identity::learn_description(const std::optional<inspect::Description>& description) {
  lookup_wait_.reset();
  if (!description || description->user == clr::Origin::unknown_user) {
    return;  // The process has ended, so only its events can name it.
  }
  facts_.traits = inspect::traits_of(*description);
  facts_.container = inspect::container_in(description->control_groups);
  user_ = description->user;
  if (facts_.runtime_version.empty()) {
    facts_.runtime_version = inspect::version_in_path(description->runtime_library);
  }
}

void Identity::look_up_user(inspect::Lookups& lookups) {
  if (facts_.traits.user.empty() && user_ != clr::Origin::unknown_user) {
    facts_.traits.user = lookups.user_name(user_).value_or("");
  }
}

void Identity::try_to_name(Nanos first_seen, Nanos progress,
                           const std::vector<inspect::Rule>& rules, inspect::Lookups* lookups) {
  if (lookup_wait_ && lookup_wait_->what == command_line_lookup) {
    return;
  }
  if (facts_.traits.app.empty()) {
    facts_.traits.app = inspect::app_of_assembly(facts_.stated_assembly);
  }
  if (const auto former = std::move(former_);
      former && facts_.traits.app.empty() && runtime_started_ == never) {
    facts_ = std::move(*former);
    return;
  }
  if (facts_.traits.app.empty()) {
    // Without the start event, the first assembly seen may be any library.
    const bool saw_start = runtime_started_ != never;
    if (saw_start && entry_assembly_time_ <= progress) {
      facts_.traits.app = entry_assembly_;
    } else if (elapsed(first_seen, progress) < (saw_start ? naming_timeout : second)) {
      return;
    }
  }
  if (facts_.traits.app.empty()) {
    facts_.traits.app = "unknown";
  }
  if (user_ != clr::Origin::unknown_user) {
    if (lookups != nullptr) {
      look_up_user(*lookups);
    } else {
      facts_.traits.user = std::to_string(user_);
    }
    if (facts_.traits.user.empty()) {
      lookup_wait_ = lookup_wait_.value_or(LookupWait{user_lookup, monotonic_now()});
      // Unless a rule needs the user's name, that is only a label, which can be added later.
      if (!lookup_wait_->is_overdue() || depends_on_user(rules, facts_.traits)) {
        return;
      }
    }
  }
  lookup_wait_.reset();
  const inspect::Rule* rule = inspect::find_rule(rules, facts_.traits);
  facts_.app = rule != nullptr && !rule->name.empty() ? rule->name : facts_.traits.app;
  if (rule != nullptr) {
    facts_.rule_labels = rule->labels;
    facts_.ignored = rule->ignore;
  }
  std::string{}.swap(facts_.traits.command_line);
}

}  // namespace clrtap::process
