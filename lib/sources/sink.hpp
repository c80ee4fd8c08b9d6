#pragma once

#include <map>
#include <optional>
#include <string>

#include "clr/event.hpp"
#include "clr/families.hpp"

namespace clrtap::sources {

/// A runtime sends its diagnostics events in batches. They are taken to have arrived after this.
constexpr Nanos diagnostics_delay = second;

/// Which kinds of event a process's diagnostics sessions supply.
enum class Share : std::uint8_t {
  supplement,  // What LTTng cannot carry: exception types and the polled counters.
  everything,  // For a process that LTTng does not see.
};

/// What /proc says about a process's use of LTTng.
struct LttngHints {
  bool may_be_loaded = true;
  /// False in another user's container: LTTng's events then have a key that clrtap cannot learn.
  bool has_same_key = true;
};

/// What a source is told about a running process.
struct Advice {
  std::uint64_t process_id = 0;  // Tells the process from a later one with its key.
  bool is_ignored = false;
  bool is_about_to_be_named = false;  // A rule may yet say to ignore it.
  Share share = Share::supplement;
  bool is_share_settled = false;  // If not, LTTng's events, or the lack of them, will settle it.
};

/// All that a Source sees of the rest of the daemon.
class Sink : public clr::EventSink {
 public:
  /// Makes `id` the remote host with this name. Unless that was its name already, all that was
  /// known of the id is forgotten. For a new host, use host_count() as the id.
  virtual void name_host(clr::HostId id, const std::string& name) = 0;
  /// The remote hosts with this name, each with the time of its latest counted event.
  [[nodiscard]] virtual std::map<clr::HostId, Nanos> hosts_named(const std::string& name) const = 0;
  [[nodiscard]] virtual std::size_t host_count() const = 0;
  /// The latest time that was given to on_progress().
  [[nodiscard]] virtual Nanos progress(clr::HostId host) const = 0;
  /// An outage of the host's trace is over, and nothing is known of the time before `since`.
  virtual void on_observing(clr::HostId host, Nanos since) = 0;
  /// The families whose events the host's trace records.
  virtual void on_families(clr::HostId host, clr::Families recorded) = 0;

  /// Adds a process, if it is new, that has said who it is apart from its events. Either text may
  /// be empty. Returns the process's id, or nothing if there is no room for it.
  virtual std::optional<std::uint64_t> introduce(const clr::Origin& origin,
                                                 const std::string& version,
                                                 const std::string& entry_assembly) = 0;
  /// For a runtime that had not loaded its entry assembly when it was introduced.
  virtual void on_entry_assembly(const clr::ProcessKey& key, const std::string& name) = 0;
  /// Nothing if the process is unknown or has exited.
  [[nodiscard]] virtual std::optional<Advice> advise(const clr::ProcessKey& key,
                                                     LttngHints hints) const = 0;
  /// Diagnostics sessions supply `share` from `since` on. Call it before their first event.
  virtual void on_sessions_start(const clr::ProcessKey& key, Share share, Nanos since) = 0;
  /// `was_by_runtime` is false if clrtap has ended the sessions itself.
  virtual void on_sessions_end(const clr::ProcessKey& key, bool was_by_runtime) = 0;
  /// The process runs, but its events cannot arrive through the trace. Repeat it while that lasts.
  virtual void on_silence(const clr::ProcessKey& key) = 0;

 protected:
  ~Sink() = default;
};

}  // namespace clrtap::sources
