#include "daemon/service/service.hpp"

#include <fmt/ranges.h>

#include <span>

#include "base/bytes.hpp"
#include "base/checkpoint.hpp"
#include "export/graphite/graphite.hpp"
#include "export/prometheus/prometheus.hpp"

namespace clrtap {
namespace {

constexpr const char* ready_status = "ready";
constexpr Nanos tend_interval = 2 * second;
/// Well inside the time that the ring holds, so that a killed clrtap finds its place again.
constexpr Nanos save_interval = 10 * second;
/// Progress can run a little ahead of a new user's streams, which the relay has yet to announce.
constexpr Nanos trim_margin = 2 * second;

}  // namespace

Service::Service(EventLoop& loop, config::Config config)
    : loop_{loop},
      config_{std::move(config)},
      state_directory_{config_},
      site_{loop,
            {.snapshot = [this](Nanos window) { return snapshot(window); },
             .status = [this] { return status(); },
             .incidents = [this] { return incidents_->newest(); }}} {
  log::set_level(config_.log_level);
  restore();
  web_.emplace(loop_, [this](std::string_view target) { return respond(target); }, health());
  web_->configure(config_.web);
  pipeline_->open_ports();
  connect_graphite();
  incidents_->start();
  pipeline_->start();
  trimmer_.emplace(loop_, config_.lttng.relay_directory,
                   [this](bool is_short) { return needed_of_rings(is_short); });

  last_stamp_ = unix_now() / config_.graphite.interval * config_.graphite.interval;
  loop_.repeat([this] { return flush_when_due(); });
  loop_.repeat([this] {
    tend_state_directory();
    pipeline_->tend();
    incidents_->tend();
    web_->follow_files();
    if (elapsed(last_save_, monotonic_now()) >= save_interval) {
      save();
    }
    return tend_interval;
  });
}

checkpoint::Sections Service::sections() {
  checkpoint::Sections all = pipeline_->sections();
  all.push_back(checkpoint::section("incidents", *incidents_));
  return all;
}

void Service::restore() {
  const auto start_afresh = [this] {
    const auto relay_space = [this] { return trimmer_ ? trimmer_->space() : std::nullopt; };
    pipeline_ = std::make_unique<Pipeline>(loop_, config_,
                                           Pipeline::Hooks{[this] { save(); }, relay_space});
    incidents_.emplace(loop_,
                       incidents::Watcher::Setup{config_.incidents, config_.lttng,
                                                 config_.processes, config_.state_dir},
                       pipeline_->processes(),
                       incidents::Watcher::Hooks{[this](Nanos window) { return snapshot(window); },
                                                 [this] { save(); }});
    return sections();
  };
  const auto file = read_file(state_directory_.checkpoint(), checkpoint::max_size);
  if (!file && errno == ENOENT) {
    start_afresh();
    return;
  }
  try {
    const auto lost = checkpoint::restore(file.value_or(""), boot_id_, start_afresh);
    log::info("resuming from the checkpoint");
    if (!lost.empty()) {
      log::warning("these sections of the checkpoint are damaged, and start afresh: {}",
                   fmt::to_string(fmt::join(lost, ", ")));
      health().on_gap(Gap::checkpoint_unusable);
    } else if (pipeline_->live_session().session() == nullptr) {
      health().on_gap(Gap::restart);
    }
  } catch (const BadData& cause) {
    log::warning("starting afresh, as the checkpoint cannot be used: {}", cause.what());
    start_afresh();
    health().on_gap(Gap::checkpoint_unusable);
  }
}

void Service::tend_state_directory() {
  if (!state_directory_.reclaim()) {
    if (state_directory_.is_lost_for_good()) {
      loop_.stop();
    }
    return;
  }
  if (state_directory_.restore_relay_folder()) {
    pipeline_->live_session().renew_session();
  }
  pipeline_->restore_state_files();
  incidents_->listen();
  if (std::error_code unknown; !std::filesystem::exists(state_directory_.checkpoint(), unknown)) {
    save();
  }
  state_directory_.check_space();
}

void Service::save() {
  last_save_ = monotonic_now();
  if (!state_directory_.reclaim()) {
    health().on_drop(Drop::checkpoint_write_failed, 1);
    return;
  }
  try {
    // No fsync: what a power cut leaves is from another boot, and is not used anyway.
    replace_file(state_directory_.checkpoint(), checkpoint::write(sections(), boot_id_));
    saved_until_ = pipeline_->counted_until();
  } catch (const std::system_error& error) {
    health().on_drop(Drop::checkpoint_write_failed, 1);
    log::error("{}", error.what());
  }
}

lttng::SessionTimes Service::needed_of_rings(bool is_short) {
  if (is_short) {
    save();
    return pipeline_
        ->counted_until();  // Even if the checkpoint has found no room: this makes some.
  }
  const Nanos kept = incidents_->look_back() + trim_margin + (4 * config_.lttng.live_timer);
  lttng::SessionTimes times = saved_until_;
  for (auto& [session, time] : times) {
    time = elapsed(kept, time);
  }
  return times;
}

metrics::Snapshot Service::snapshot(Nanos window) {
  collectors::PipelineMetrics::Status status;
  for (const auto& carbon : carbons_) {
    status.graphite_queue_points += carbon.sender->queue().unwritten_points();
    status.graphite_queue_bytes += carbon.sender->queue().bytes();
  }
  metrics::Snapshot now = pipeline_->snapshot(status, std::min(window, config_.processes.window));
  incidents_->add_samples(now.own, std::min(window, config_.processes.window));
  return now;
}

net::HttpResponse Service::respond(std::string_view target) {
  const std::string_view path = target.substr(0, target.find('?'));
  if (path == "/metrics") {
    metrics::Snapshot now = snapshot();
    if (config_.prometheus.sum_by_app) {
      pipeline_->sum_by_app(now);
    }
    save();
    return {200, exporters::prometheus_text(now), exporters::prometheus_content_type};
  }
  if (path == "/-/healthy") {
    return {200, "healthy\n"};
  }
  if (path == "/-/ready") {
    const std::string line = status();
    return {line == ready_status ? 200U : 503U, line + "\n"};
  }
  if (path == lttng::DeliveryReport::path) {
    return {200, pipeline_->live_session().report().text()};
  }
  return site_.respond(target).value_or(
      net::HttpResponse{404, "clrtap serves /, /metrics, /-/healthy and /-/ready.\n"});
}

std::string Service::status() const {
  const std::string& of_folder = state_directory_.problem();
  const std::string problem = of_folder.empty() ? pipeline_->status().problem : of_folder;
  return problem.empty() ? ready_status : "not ready: " + problem;
}

void Service::connect_graphite() {
  const std::vector<Endpoint>& addresses = config_.graphite.addresses;
  std::vector<Carbon> unlisted = std::exchange(carbons_, {});
  std::vector<Endpoint> added;
  for (const Endpoint& address : addresses) {
    const auto kept = std::ranges::find(unlisted, address, &Carbon::address);
    if (kept == unlisted.end()) {
      added.push_back(address);
    } else {
      carbons_.push_back(std::move(*kept));
      unlisted.erase(kept);
    }
  }
  // An address that replaces another is usually the same carbon after a move, or a corrected
  // mistake, so it takes over the points that wait.
  auto replaced = unlisted.begin();
  for (const Endpoint& address : added) {
    auto sender = replaced == unlisted.end()
                      ? std::make_unique<exporters::GraphiteSender>(loop_, address, health())
                      : std::move(replaced++->sender);
    sender->redirect(address);
    carbons_.push_back({address, std::move(sender)});
  }
  for (const Carbon& removed : std::span{replaced, unlisted.end()}) {
    if (const std::uint64_t points = removed.sender->queue().unwritten_points(); points > 0) {
      health().on_drop(Drop::graphite_address_removed, points);
      log::warning("dropping {} points that waited for {}, which is no longer in graphite.address",
                   points, removed.address.text());
    }
  }
}

Nanos Service::flush_when_due() {
  // whisper rounds a stamp down to its slot, so flushes keep to multiples of the interval.
  const Nanos interval = config_.graphite.interval;
  const Nanos stamp = unix_now() / interval * interval;
  if (std::exchange(last_stamp_, stamp) != stamp) {
    flush_graphite(stamp);
  }
  // Never for long, so that a step of the clock or a new interval is soon noticed.
  return std::min(interval - (unix_now() % interval), 5 * second);
}

void Service::flush_graphite(Nanos stamp) {
  if (carbons_.empty()) {
    return;
  }
  std::string text = exporters::graphite_text(snapshot(), config_.graphite.format,
                                              pipeline_->graphite_slots(), stamp / second);
  text.shrink_to_fit();
  const auto batch = std::make_shared<const std::string>(std::move(text));
  save();
  for (const auto& carbon : carbons_) {
    carbon.sender->send(batch, config_.graphite.queue_size);
  }
}

void Service::reconfigure(config::Config config) {
  if (config.state_dir != config_.state_dir || config.lttng.relay != config_.lttng.relay ||
      config.lttng.collector_port != config_.lttng.collector_port ||
      config.lttng.relay_directory != config_.lttng.relay_directory) {
    throw std::runtime_error{
        "state_dir, send_only and the relay's address and folder need a restart to change"};
  }
  std::swap(config_, config);
  try {
    pipeline_->open_ports();
    web_->configure(config_.web);
  } catch (const std::runtime_error&) {
    config_ = std::move(config);
    pipeline_->open_ports();
    throw;
  }
  log::set_level(config_.log_level);
  connect_graphite();
  pipeline_->reconfigure();
  incidents_->reconfigure();
}

void Service::stop(bool for_good) {
  web_->close();
  incidents_->stop();
  pipeline_->stop(for_good);
  flush_graphite(last_stamp_);
  save();
  loop_.run_until(
      [this] {
        return std::ranges::none_of(carbons_,
                                    [](const auto& one) { return !!one.sender->queue().next(); });
      },
      500 * millisecond);
}

}  // namespace clrtap
