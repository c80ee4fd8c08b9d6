#include <fmt/core.h>

#include "doctor/doctor.hpp"
#include "doctor/fetch.hpp"
#include "sources/lttng/control/control.hpp"

namespace clrtap::doctor {
namespace {

/// True if clrtap answers, ready or not.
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
                   "fix the other findings; clrtap then recovers by itself");
    return true;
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

std::optional<lttng::DeliveryReport> check_daemon(const Setup& setup, Report& report) {
  const bool answers = check_web(setup.config, report);
  check_carbons(setup.config, report);
  const auto reply = answers ? fetch(reachable(setup.config.web.listen_address),
                                     std::string{lttng::DeliveryReport::path})
                             : std::nullopt;
  return reply && reply->status == 200 ? std::optional{lttng::DeliveryReport::parse(reply->body)}
                                       : std::nullopt;
}

}  // namespace clrtap::doctor
