#include <fmt/core.h>

#include "doctor/doctor.hpp"
#include "doctor/fetch.hpp"
#include "lttng/control.hpp"

namespace clrtap::doctor {
namespace {

bool check_web(const config::Config& config, Report& report) {
  const Endpoint address = reachable(config.web.listen_address);
  const std::string where = " at " + address.text();
  if (!lttng::control::is_listening(address)) {
    report.finding("not-running", "clrtap does not listen" + where,
                   config.lttng.start_daemons ? "clrtap run" : "systemctl enable --now clrtap");
    return false;
  }
  const std::optional<HttpReply> reply = fetch(address, "/-/ready");
  if (!reply) {
    report.finding("not-answering", "the program that listens" + where + " does not answer",
                   "systemctl restart clrtap");
  } else if (reply->status == 200 && reply->body == "ready\n") {
    report.ok("clrtap is ready" + where);
    return true;
  } else if (reply->status == 503 && reply->body.starts_with("not ready")) {
    report.finding("not-ready", "clrtap is " + reply->body.substr(0, reply->body.find('\n')),
                   "fix what is above; clrtap then recovers by itself");
  } else if (reply->status == 0 || reply->status == 401) {
    report.unchecked("whether clrtap is ready: the server" + where + " wants TLS or a password");
  } else {
    report.finding("port-taken", "another program listens" + where,
                   fmt::format("set web.listen_address, or stop the program that "
                               "`ss -ltnp sport = {}` shows",
                               address.port));
  }
  return false;
}

void check_space(const config::Config& config, Report& report) {
  // The relay overwrites its ring a file at a time, and a full disk ends the session.
  std::error_code absent;
  const auto free = std::filesystem::space(config.state_dir, absent).available;
  if (!absent && free < config.lttng.ring_size / 8) {
    report.finding(
        "state-full",
        fmt::format("{} has only {} MiB free", config.state_dir.string(), free / lttng::mebibyte),
        "make room there, or lower lttng.ring_size");
  }
}

void check_carbons(const config::Config& config, Report& report) {
  for (const Endpoint& carbon : config.graphite.addresses) {
    if (lttng::control::is_listening(carbon)) {
      report.ok("carbon listens at " + carbon.text());
    } else {
      report.finding("no-carbon", "carbon cannot be reached at " + carbon.text(),
                     "start it, let this host reach it, or correct graphite.address");
    }
  }
}

}  // namespace

bool check_daemon(const Setup& setup, Report& report) {
  const bool ready = check_web(setup.config, report);
  check_space(setup.config, report);
  check_carbons(setup.config, report);
  return ready;
}

}  // namespace clrtap::doctor
