#include <fmt/core.h>

#include "doctor/doctor.hpp"
#include "net/http_client.hpp"
#include "sources/lttng/control/control.hpp"

namespace clrtap::doctor {
namespace {

/// True if clrtap answers, ready or not.
bool check_web(Setup& setup, Report& report) {
  const Endpoint& address = setup.daemon.address;
  const std::string where = " at " + address.text();
  if (!lttng::control::is_listening(address)) {
    report.finding(
        "not-running", "clrtap does not listen" + where,
        setup.config.lttng.start_daemons ? "clrtap run" : "systemctl enable --now clrtap");
    return false;
  }
  // The first request has no password, which must not go out in the clear to a server with TLS.
  net::HttpReply reply =
      net::fetch({address, setup.daemon.tls, setup.daemon.certificate}, "/-/ready", patience);
  if (reply.is_not_http || reply.status == 401) {
    setup.daemon.tls = setup.daemon.tls || reply.is_not_http;
    reply = net::fetch(setup.daemon, "/-/ready", patience);
  }
  if (reply.status == 401 || (reply.status == 0 && setup.daemon.tls)) {
    report.unchecked(
        fmt::format("whether clrtap is ready: the server{} wants TLS or a password ({}); see "
                    "CLRTAP_LOGIN in `man clrtap`",
                    where, reply.status == 401 ? "HTTP status 401" : reply.error));
  } else if (reply.status == 0) {
    report.finding("not-answering", "the program that listens" + where + " does not answer",
                   "systemctl restart clrtap");
  } else if (reply.status == 200 && reply.body == "ready\n") {
    report.ok("clrtap is ready" + where);
    return true;
  } else if (reply.status == 503 && reply.body.starts_with("not ready")) {
    report.finding("not-ready", "clrtap is " + reply.body.substr(0, reply.body.find('\n')),
                   "fix the other findings; clrtap then recovers by itself");
    return true;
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

std::optional<lttng::DeliveryReport> check_daemon(Setup& setup, Report& report) {
  const bool answers = check_web(setup, report);
  check_carbons(setup.config, report);
  const std::string path{lttng::DeliveryReport::path};
  const auto reply = answers ? net::fetch(setup.daemon, path, patience) : net::HttpReply{};
  return reply.status == 200 ? std::optional{lttng::DeliveryReport::parse(reply.body)}
                             : std::nullopt;
}

}  // namespace clrtap::doctor
