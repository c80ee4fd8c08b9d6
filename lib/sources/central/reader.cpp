#include "sources/central/reader.hpp"

#include "base/archive.hpp"
#include "base/bytes.hpp"
#include "base/text.hpp"
#include "sources/lttng/live/central_watch.hpp"
#include "sources/lttng/relay/relay_folders.hpp"

namespace clrtap::central {
namespace {

constexpr std::array by_host{metrics::Label{"host"}};
constexpr metrics::Metric host_up{
    .name = "clrtap_central_host_up",
    .graphite = "central.host_up",
    .kind = metrics::Kind::gauge,
    .help = "On a central collector: 1 while all of a host's streams advance, else 0.",
    .labels = by_host};

/// The relay takes a host's name from the host, as any bytes.
std::string label_of(const std::string& name) {
  const std::string label = clean_name(name);
  return label.empty() ? "unknown" : label;
}

}  // namespace

Reader::Reader(EventLoop& loop, const Settings& settings, const lttng::Settings& lttng,
               const Nanos& keep_silent, std::string own_prefix, sources::Sink& sink,
               Health& health, std::function<std::optional<lttng::Space>()> relay_space)
    : context_{loop, lttng, sink, health},
      settings_{settings},
      keep_silent_{keep_silent},
      own_prefix_{std::move(own_prefix)},
      sink_{sink},
      relay_space_{std::move(relay_space)} {}

const metrics::Metric& Reader::declaration() { return host_up; }

void Reader::open_ports() {
  if (!settings_.sessions) {
    server_.reset();
    return;
  }
  if (!server_) {
    server_ = std::make_unique<net::HttpServer>(
        context_.loop, [this](std::string_view target) { return respond(target); },
        context_.health);
  }
  server_->configure({.address = settings_.listen_address, .timeout = 5 * second});
}

void Reader::reconfigure() {
  if (!settings_.sessions) {
    lister_.reset();
    for (auto& [name, host] : hosts_) {
      host.disconnect();
    }
  } else if (!lister_) {
    lister_ = std::make_unique<SessionLister>(context_.loop, context_.settings,
                                              [this](const auto& sessions) {
                                                host_by_session_.reset();
                                                if (sessions) {
                                                  on_listing(*sessions);
                                                }
                                              });
  }
}

void Reader::on_listing(const std::vector<ListedSession>& sessions) {
  std::map<std::string, std::vector<ListedSession>> by_host_name;
  auto& host_by_session = host_by_session_.emplace();
  for (const ListedSession& session : sessions) {
    if (!session.name.starts_with(own_prefix_) &&
        settings_.sessions->matches_all_of(session.name) && host_named(session.host) != nullptr) {
      by_host_name[session.host].push_back(session);
    }
    host_by_session[session.name] = session.host;
  }
  sending_hosts_ = by_host_name.size();
  std::vector<std::string> given_up;
  for (auto& [name, host] : hosts_) {
    std::ranges::move(host.follow(by_host_name[name]), std::back_inserter(given_up));
  }
  remove_folders(given_up);

  // By then its processes have been forgotten too.
  std::erase_if(hosts_, [this](const auto& entry) {
    const bool is_gone = entry.second.time_without_session() > keep_silent_ + minute;
    if (is_gone) {
      free_ids_.push_back(entry.second.id());
      sink_.name_host(entry.second.id(), {});
    }
    return is_gone;
  });
}

RemoteHost* Reader::host_named(const std::string& name) {
  if (const auto known = hosts_.find(name); known != hosts_.end()) {
    return &known->second;
  }
  if (hosts_.size() >= max_hosts) {
    context_.health.on_drop(Drop::host_limit, 1);
    return nullptr;
  }
  if (const auto former = former_self(label_of(name))) {
    RemoteHost& host = hosts_.try_emplace(name, context_, name, former->first).first->second;
    host.skip_until(former->second + 1);
    return &host;
  }
  if (free_ids_.empty()) {
    free_ids_.push_back(static_cast<clr::HostId>(sink_.host_count()));
  }
  const clr::HostId id = free_ids_.back();
  free_ids_.pop_back();
  sink_.name_host(id, label_of(name));
  return &hosts_.try_emplace(name, context_, name, id).first->second;
}

std::optional<std::pair<clr::HostId, Nanos>> Reader::former_self(const std::string& label) const {
  std::map<clr::HostId, Nanos> known = sink_.hosts_named(label);
  for (const auto& [name, host] : hosts_) {
    known.erase(host.id());
  }
  const auto latest =
      std::ranges::max_element(known, {}, [](const auto& one) { return one.second; });
  return latest == known.end() ? std::nullopt : std::optional{*latest};
}

void Reader::remove_folders(const std::vector<std::string>& given_up) {
  // Only those that clrtap made. A sender needs its folder gone before it can release a stall.
  const std::filesystem::path& directory = context_.settings.relay_directory;
  for (const std::string& name : given_up) {
    if (name.starts_with(lttng::any_session_prefix)) {
      lttng::remove_session_folders(directory, name + "-", {});
    }
  }
  if (monotonic_now() < next_sweep_) {
    return;
  }
  next_sweep_ = monotonic_now() + minute;
  std::vector<std::string> keep{own_prefix_};
  for (const auto& [session, host] : *host_by_session_) {
    keep.push_back(session);
  }
  for (const auto& [name, host] : hosts_) {
    keep.push_back(host.session_name().empty() ? own_prefix_ : host.session_name());
  }
  // Not a young one, whose session may be newer than the listing.
  lttng::remove_session_folders(directory, std::string{lttng::any_session_prefix}, keep, minute);
}

net::HttpResponse Reader::respond(std::string_view target) const {
  namespace verdict = lttng::verdict;
  if (const auto space = target == lttng::ring_share_path ? relay_space_() : std::nullopt) {
    // One more share is this host's own, and one is for the next host to come.
    return {200, std::to_string(space->total() / (std::max<std::size_t>(sending_hosts_, 1) + 2))};
  }
  if (!target.starts_with(verdict::path)) {
    return {404, "This port answers hosts that send to this collector.\n"};
  }
  if (!host_by_session_) {
    return {200, std::string{verdict::waiting}};
  }
  const auto listed = host_by_session_->find(target.substr(verdict::path.size()));
  if (listed == host_by_session_->end()) {
    return {200, std::string{verdict::unknown}};
  }
  const auto host = hosts_.find(listed->second);
  return {200, std::string{host == hosts_.end() ? verdict::waiting
                                                : host->second.verdict_on(listed->first)}};
}

void Reader::add_samples(std::vector<metrics::Sample>& samples) const {
  if (!lister_) {
    return;
  }
  for (const auto& [name, host] : hosts_) {
    samples.push_back(
        {.metric = &host_up, .labels = {label_of(name)}, .value = host.is_up() ? 1.0 : 0.0});
  }
}

lttng::SessionTimes Reader::counted_until() const {
  lttng::SessionTimes times;
  for (const auto& [name, host] : hosts_) {
    if (!host.session_name().empty()) {
      times[host.session_name()] = host.session_counted_until();
    }
  }
  return times;
}

void Reader::persist(Archive& archive) {
  std::vector<std::string> names;
  names.reserve(hosts_.size());
  for (const auto& [name, host] : hosts_) {
    names.push_back(name);
  }
  archive.fields(1, names, free_ids_);
  // The sink lacks these hosts if its own section of the checkpoint was lost.
  const auto restore = [&](clr::HostId id, const std::string& label) {
    if (id > 100 * max_hosts) {
      throw BadData{"a remote host has an impossible id"};
    }
    sink_.name_host(id, label);
  };
  archive.list_of_known_size(3, names.size(), [&](Archive& entry, std::size_t index) {
    RemoteHost& host = hosts_.try_emplace(names[index], context_, names[index], 0).first->second;
    host.persist(entry);
    restore(host.id(), label_of(names[index]));
  });
  std::ranges::for_each(free_ids_, [&](clr::HostId id) { restore(id, {}); });
}

}  // namespace clrtap::central
