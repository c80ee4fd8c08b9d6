#pragma once

#include <memory>
#include <optional>

#include "sources/central/session_lister.hpp"
#include "sources/lttng/live/live_client.hpp"

namespace clrtap::central {

/// Reads one host's events, on a connection of its own. Two sessions of a host hold the same
/// events, so it reads one at a time: the newest, which takes over without a gap.
///
/// Its times are Unix times, by the host's clock when it was first seen after its boot. So they
/// neither jump when that clock steps, nor go back when the host reboots.
class RemoteHost {
 public:
  struct Context {
    EventLoop& loop;
    const lttng::Settings& settings;
    clr::EventSink& sink;
    Health& health;
    std::function<Nanos()> clock = monotonic_now;
    /// Starts reading a session from the relay.
    std::function<std::unique_ptr<lttng::SessionWatch>(EventLoop&, const lttng::Settings&,
                                                       lttng::SessionReader&)>
        read = [](auto& loop, const auto& settings, auto& session) {
          return std::make_unique<lttng::LiveClient>(loop, settings, session, [] {});
        };
  };

  RemoteHost(Context context, std::string name, clr::HostId id)
      : context_{std::move(context)}, name_{std::move(name)}, id_{id} {}

  /// Takes the relay's current list of this host's sessions, and moves on to the newest. Returns
  /// the names of the sessions that this call has given up.
  std::vector<std::string> follow(const std::vector<ListedSession>& sessions);
  /// Closes the connection but keeps the stream positions, from which the next follow() resumes.
  void disconnect() { client_.reset(); }
  /// Leaves out of the first session what came before `time`, which an earlier run has counted.
  void skip_until(Nanos time) { counted_until_ = time; }
  /// One of lttng::verdict, for a session that the relay has.
  [[nodiscard]] std::string_view verdict_on(const std::string& session) const;

  [[nodiscard]] clr::HostId id() const { return id_; }
  [[nodiscard]] bool is_up() const;
  [[nodiscard]] Nanos time_without_session() const;
  /// Empty if there is none.
  [[nodiscard]] std::string session_name() const { return reader_ ? reader_->name() : ""; }
  /// How far the session has been counted, on the host's monotonic clock. There must be a session.
  [[nodiscard]] Nanos session_counted_until() const {
    return saturating_sub(reader_->counted_until(), clock_offset_);
  }
  void persist(Archive& archive);

 private:
  std::unique_ptr<lttng::SessionReader> new_reader(const std::string& session);
  void read(Nanos live_timer);
  void switch_to(const ListedSession& next);
  void drop_session();
  /// The client's status, or `connecting` while there is no client.
  [[nodiscard]] lttng::WatchStatus status() const;
  void on_heartbeat(const lttng::Heartbeat& heartbeat);

  Context context_;
  std::string name_;
  clr::HostId id_;
  std::string boot_;
  Nanos clock_offset_ = 0;

  std::unique_ptr<lttng::SessionReader> reader_;
  std::unique_ptr<lttng::SessionWatch> client_;
  Nanos live_timer_ = 0;
  std::vector<std::string> given_up_;  // Superseded sessions that the relay still lists.
  Nanos counted_until_ = 0;            // Of a session that has ended.
  Nanos last_session_at_ = context_.clock();
  Nanos successor_seen_at_ = never;
  Nanos loss_known_until_ = 0;  // A gap has been counted for whatever was lost before this.
};

}  // namespace clrtap::central
