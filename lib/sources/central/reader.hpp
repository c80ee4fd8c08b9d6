#pragma once

#include <map>
#include <memory>

#include "net/http_server.hpp"
#include "sources/central/remote_host.hpp"
#include "sources/central/settings.hpp"
#include "sources/lttng/control/ring_trimmer.hpp"
#include "sources/sink.hpp"
#include "sources/source.hpp"

namespace clrtap::central {

/// Reads the sessions that other hosts stream to this host's relay.
class Reader final : public sources::Source {
 public:
  /// Further hosts are not read, and are counted as dropped.
  static constexpr std::size_t max_hosts = 10'000;

  /// The settings and `keep_silent`, which is how long a silent process is kept, must outlive the
  /// reader. `own_prefix` starts the names of this host's own sessions. `relay_space` gives the
  /// room that all hosts' rings share.
  Reader(EventLoop& loop, const Settings& settings, const lttng::Settings& lttng,
         const Nanos& keep_silent, std::string own_prefix, sources::Sink& sink, Health& health,
         std::function<std::optional<lttng::Space>()> relay_space);

  void open_ports() override;
  void reconfigure() override;
  void add_samples(std::vector<metrics::Sample>& samples) const override;
  /// For each session that is being read, the time before which every event has been counted.
  [[nodiscard]] lttng::SessionTimes counted_until() const;
  std::optional<checkpoint::Section> section() override {
    return checkpoint::section("central", *this);
  }
  void persist(Archive& archive);

  static const metrics::Metric& declaration();

 private:
  void on_listing(const std::vector<ListedSession>& sessions);
  RemoteHost* host_named(const std::string& name);
  /// The id and the latest counted time of a host that only the sink knows, because the
  /// checkpoint's section of the remote hosts was lost. Under a new id, all that is in its ring
  /// would count again.
  [[nodiscard]] std::optional<std::pair<clr::HostId, Nanos>> former_self(
      const std::string& label) const;
  void remove_folders(const std::vector<std::string>& given_up);
  [[nodiscard]] net::HttpResponse respond(std::string_view target) const;

  RemoteHost::Context context_;
  const Settings& settings_;
  const Nanos& keep_silent_;
  std::string own_prefix_;
  sources::Sink& sink_;
  std::function<std::optional<lttng::Space>()> relay_space_;
  std::map<std::string, RemoteHost> hosts_;
  std::vector<clr::HostId> free_ids_;
  std::optional<std::map<std::string, std::string, std::less<>>> host_by_session_;
  std::size_t sending_hosts_ = 0;
  Nanos next_sweep_ = 0;
  std::unique_ptr<SessionLister> lister_;
  std::unique_ptr<net::HttpServer> server_;
};

}  // namespace clrtap::central
