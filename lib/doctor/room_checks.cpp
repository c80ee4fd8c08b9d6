#include <fmt/core.h>

#include "doctor/doctor.hpp"
#include "sources/lttng/control/sizes.hpp"
#include "sources/lttng/relay/relay_folders.hpp"

namespace clrtap::doctor {
namespace {

namespace fs = std::filesystem;
using lttng::mebibyte;

/// Docker makes a folder where it is told to mount a file that does not exist yet.
void check_wait_files(Report& report) {
  std::error_code error;
  for (const auto& entry : fs::directory_iterator{lttng::shared_memory_folder, error}) {
    if (entry.path().filename().native().starts_with("lttng-ust-wait-") &&
        entry.is_directory(error)) {
      report.finding("wait-file-broken",
                     entry.path().string() + " is a folder, which keeps apps from using LTTng",
                     fmt::format("rmdir {}  # and mount it in no container",
                                 shell_word(entry.path().string())));
    }
  }
}

void check_shared_memory(const lttng::Settings& settings, const lttng::Room& room,
                         const std::optional<lttng::DeliveryReport>& delivery, Report& report) {
  const std::uint64_t free = room.buffers.value_or(lttng::Space{}).free;
  if (delivery ? !delivery->buffer_problem.empty() : !fits_now(sizes_for(settings, room), room)) {
    report.finding("shm-full",
                   fmt::format("{}; it has {:.1f} MiB free",
                               delivery ? delivery->buffer_problem
                                        : "/dev/shm has no room for a user's buffers",
                               static_cast<double>(free) / mebibyte),
                   "make room there; clrtap and the apps then recover by themselves");
  }
}

void check_state_folder(const config::Config& config, Report& report) {
  constexpr std::uint64_t least_room = 4 * mebibyte;
  if (const auto free = lttng::free_space(config.state_dir); free && *free < least_room) {
    report.finding(
        "state-full",
        fmt::format("{} has only {} MiB free", config.state_dir.string(), *free / mebibyte),
        "make room there, or set state_dir");
  }
}

void explain_possible_cpus(const lttng::Settings& settings, const lttng::Room& room,
                           Report& report) {
  constexpr std::uint64_t descriptors_per_cpu = 3;
  if (room.possible_cpus > 2 * room.running_cpus) {
    report.note(fmt::format(
        "{} CPUs run, but {} are possible, and LTTng makes a buffer for each: {} MiB for each "
        "user, and about {} descriptors in each app. Turn off CPU hot-add for this machine, or "
        "boot it with possible_cpus={}",
        room.running_cpus, room.possible_cpus,
        sizes_for(settings, room).shared_memory_per_user(room) / mebibyte,
        descriptors_per_cpu * room.possible_cpus, room.running_cpus));
  }
}

}  // namespace

void check_room(const Setup& setup, const std::optional<lttng::DeliveryReport>& delivery,
                Report& report) {
  const lttng::Settings& settings = setup.config.lttng;
  const lttng::Room room = measure_room(settings, 0, lttng::session_prefix(setup.config.state_dir));
  check_wait_files(report);
  check_shared_memory(settings, room, delivery, report);
  check_state_folder(setup.config, report);
  for (const std::string& problem :
       delivery ? delivery->size_problems : sizes_that_do_not_fit(settings, room)) {
    report.finding("size-too-large", problem, "lower that key, remove it, or make more room");
  }
  explain_possible_cpus(settings, room, report);
}

}  // namespace clrtap::doctor
