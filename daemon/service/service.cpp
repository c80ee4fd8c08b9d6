#include "daemon/service/service.hpp"

#include <fmt/ranges.h>

#include "base/bytes.hpp"
#include "base/checkpoint.hpp"

namespace clrtap {
namespace {

using exporters::Exporter;

constexpr const char* ready_status = "ready";
constexpr Nanos tend_interval = 2 * second;
/// The time between checkpoints. It is well within the time that the relay's ring holds, so a
/// killed clrtap can resume where it was.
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
  incidents_->start();
  pipeline_->start();
  trimmer_.emplace(loop_, config_.lttng.relay_directory,
                   [this](bool is_short) { return needed_of_rings(is_short); });

  std::ranges::for_each(exporters_, &Exporter::start);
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
  std::ranges::transform(exporters_, std::back_inserter(all), &Exporter::section);
  return all;
}

void Service::restore() {
  const auto start_afresh = [this] {
    exporters_.clear();
    const auto relay_space = [this] { return trimmer_ ? trimmer_->space() : std::nullopt; };
    pipeline_ = std::make_unique<Pipeline>(loop_, config_,
                                           Pipeline::Hooks{[this] { save(); }, relay_space});
    incidents_.emplace(loop_,
                       incidents::Watcher::Setup{config_.incidents, config_.lttng,
                                                 config_.processes, config_.state_dir},
                       pipeline_->processes(),
                       incidents::Watcher::Hooks{[this](Nanos window) { return snapshot(window); },
                                                 [this] { save(); }});
    exporters_ = config::make_exporters(config_, {.loop = loop_,
                                                  .health = health(),
                                                  .own_metrics = pipeline_->health(),
                                                  .catalogue = process::ProcessTable::catalogue(),
                                                  .snapshot = [this] { return snapshot(); },
                                                  .save = [this] { save(); }});
    pipeline_->processes().on_expiry = [this](const metrics::Subject& process) {
      std::ranges::for_each(exporters_, [&](auto& exporter) { exporter->on_expiry(process); });
    };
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
    // Even if the checkpoint found no room: trimming up to here makes some.
    return pipeline_->counted_until();
  }
  const Nanos kept = incidents_->look_back() + trim_margin + (4 * config_.lttng.live_timer);
  lttng::SessionTimes times = saved_until_;
  for (auto& [session, time] : times) {
    time = saturating_sub(time, kept);
  }
  return times;
}

metrics::Snapshot Service::snapshot(Nanos window) {
  std::ranges::for_each(exporters_, &Exporter::update_gauges);
  metrics::Snapshot now = pipeline_->snapshot(std::min(window, config_.processes.window));
  incidents_->add_samples(now.own, std::min(window, config_.processes.window));
  return now;
}

net::HttpResponse Service::respond(std::string_view target) {
  const std::string_view path = target.substr(0, target.find('?'));
  for (const auto& exporter : exporters_) {
    if (auto response = exporter->respond(path)) {
      return std::move(*response);
    }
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

void Service::reconfigure(config::Config config) {
  if (config.state_dir != config_.state_dir || config.lttng.relay != config_.lttng.relay ||
      config.lttng.central_port != config_.lttng.central_port ||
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
  std::ranges::for_each(exporters_, &Exporter::reconfigure);
  pipeline_->reconfigure();
  incidents_->reconfigure();
}

void Service::stop(bool for_good) {
  web_->close();
  incidents_->stop();
  pipeline_->stop(for_good);
  std::ranges::for_each(exporters_, &Exporter::stop);
  save();
  loop_.run_until([this] { return std::ranges::all_of(exporters_, &Exporter::is_idle); },
                  500 * millisecond);
}

}  // namespace clrtap
