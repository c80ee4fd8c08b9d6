#include "sources/lttng/local_source.hpp"

#include <sstream>

#include "sources/lttng/control/control.hpp"

namespace clrtap::lttng {
namespace {

namespace fs = std::filesystem;

/// Whether a session daemon runs, or has crashed, or is there for clrtap to start.
bool is_lttng_present(const Settings& settings) {
  std::error_code unknown;
  const char* path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe)
  std::istringstream folders{path == nullptr ? "/bin:/usr/bin" : path};
  for (std::string folder; settings.start_daemons && std::getline(folders, folder, ':');) {
    if (fs::exists(fs::path{folder} / "lttng-sessiond", unknown)) {
      return true;
    }
  }
  constexpr const char* socket = "client-lttng-sessiond";
  return fs::exists(control::socket_directory() / socket, unknown) ||
         fs::exists(fs::path{control::system_socket_directory} / socket, unknown);
}

}  // namespace

LocalSource::LocalSource(EventLoop& loop, Context context, const fs::path& state_directory)
    : loop_{loop},
      context_{std::move(context)},
      session_{
          loop,
          context_.settings,
          state_directory,
          context_.sink,
          context_.health,
          {.on_new_session = context_.save,
           .on_observing =
               [this](Nanos since) { context_.sink.on_observing(clr::local_host, since); },
           .on_families =
               [this](clr::Families fed) { context_.sink.on_families(clr::local_host, fed); },
           .delivery = {.rules = [this] { return context_.rules; },
                        .is_counted_otherwise =
                            [this](std::uint32_t pid) { return is_counted_otherwise(pid); }}}} {}

void LocalSource::start() {
  has_found_lttng_ = session_.session() != nullptr;
  loop_.repeat([this] {
    tend();
    return second;
  });
}

void LocalSource::tend() {
  has_found_lttng_ = has_found_lttng_ || is_lttng_present(context_.settings);
  if (!is_relied_on()) {
    // Processes are named and expire by their host's progress, which no trace will now advance.
    context_.sink.on_progress(clr::local_host,
                              saturating_sub(monotonic_now(), sources::diagnostics_delay));
  } else if (std::exchange(may_start_session_, false)) {
    session_.start(context_.families);
  }
  for (const auto& [pid, state] : session_.report().apps) {
    if (const auto key = state == AppState::silent ? procfs_.key_of(pid) : std::nullopt) {
      context_.sink.on_silence(*key);
    }
  }
}

bool LocalSource::is_counted_otherwise(std::uint32_t pid) const {
  const auto key = procfs_.key_of(pid);
  const auto advice = key ? context_.sink.advise(*key, {}) : std::nullopt;
  return advice && advice->share == sources::Share::everything;
}

void LocalSource::stop(bool for_good) {
  may_start_session_ = false;
  session_.stop(for_good);
}

sources::Source::Status LocalSource::status() const {
  if (!is_relied_on()) {
    return {};
  }
  const std::string cause =
      session_.problem().empty() ? "checking the session" : session_.problem();
  return {session_.is_ready() ? "" : cause, context_.sink.progress(clr::local_host)};
}

}  // namespace clrtap::lttng
