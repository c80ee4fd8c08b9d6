#pragma once

#include <memory>
#include <string>

#include "inspect/lookups.hpp"
#include "inspect/rules.hpp"

namespace clrtap::process {

/// Determines a process's app name and labels from its events, its diagnostics socket and /proc.
class Identity {
 public:
  /// Unknown parts are empty.
  struct Facts {
    inspect::Traits traits;  // The command line is dropped once the rules have seen it.
    std::string app;
    metrics::Labels rule_labels;
    bool ignored = false;
    std::string runtime_version;
    std::string stated_assembly;  // The entry assembly, as the diagnostics socket reports it.
    std::string gc_mode;
    std::string container;
  };
  struct LookupWait {
    std::string_view what;
    Nanos since = 0;
    /// Whether the lookup has taken over 1 s, and so seems to hang. About 1 ms is normal.
    [[nodiscard]] bool is_overdue() const { return elapsed(since, monotonic_now()) > second; }
  };

  void learn(const clr::Origin& origin, const clr::RuntimeStart& start);
  void learn(const clr::Origin& origin, const clr::AssemblyLoad& load);
  void learn(const clr::Origin& origin, const clr::ModuleLoad& load);
  void learn_user(std::uint32_t user) { user_ = user_ == clr::Origin::unknown_user ? user : user_; }
  /// Stores what the runtime reported on its diagnostics socket. Either text may be empty.
  void learn_runtime(const std::string& version, const std::string& entry_assembly);
  /// Returns true on the first call only, when the caller must start the lookup. Naming then waits
  /// for learn_description().
  bool begin_description_lookup();
  void learn_description(const std::optional<inspect::Description>& description);
  /// Learns the user's name, if that is not known yet and `lookups` has it by now.
  void look_up_user(inspect::Lookups& lookups);
  /// Offers the facts of a forgotten process with the same pid. They are reused unless this process
  /// proves to be a new one, because a running process does not repeat the events that named it.
  void may_be(Facts former) { former_ = std::make_unique<Facts>(std::move(former)); }

  /// Sets the name permanently, if enough is known or no more can be expected. Never guesses while
  /// a pending lookup could change the name. `lookups` is null unless the host is local.
  void try_to_name(Nanos first_seen, Nanos progress, const std::vector<inspect::Rule>& rules,
                   inspect::Lookups* lookups);
  /// Whether a RuntimeStart this long after the process's first event must be a new process's.
  [[nodiscard]] bool rules_out_start_after(Nanos span) const;

  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] const std::string& app() const { return facts_.app; }
  [[nodiscard]] bool is_named() const { return !facts_.app.empty(); }
  [[nodiscard]] bool is_exported() const { return is_named() && !facts_.ignored; }
  /// Set while the process lacks a name because a lookup has not returned.
  [[nodiscard]] const std::optional<LookupWait>& lookup_wait() const { return lookup_wait_; }
  [[nodiscard]] bool is_about_to_be_named() const {
    return lookup_wait_ && !lookup_wait_->is_overdue();
  }

 private:
  friend class Process;  // Process saves these fields in the checkpoint.

  Facts facts_;
  std::uint32_t user_ = clr::Origin::unknown_user;
  bool has_answered_ = false;  // Whether the runtime has answered on its diagnostics socket.
  Nanos runtime_started_ = never;
  std::string entry_assembly_;
  Nanos entry_assembly_time_ = never;
  // These are not in the checkpoint, so the next run repeats a lookup that was under way.
  bool has_asked_for_description_ = false;
  std::optional<LookupWait> lookup_wait_;
  std::unique_ptr<Facts> former_;  // Only until the process has a name.
};

}  // namespace clrtap::process
