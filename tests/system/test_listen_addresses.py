"""Where the web server and a collector listen, and how they move on a reload."""

import errno
import signal
import socket
from pathlib import Path

import pytest
import seccomp
from harness.daemon import Daemon
from harness.doctor import Diagnosis
from harness.machine import CLRTAP
from harness.waiting import eventually

WEB, CENTRAL = 10464, 10465
LOOPBACKS = {"127.0.0.1", "127.0.0.2", "::1"}


def listening_on(host):
    return {
        "web": {"listen_address": f"{host}:{WEB}"},
        "central": {"sessions": "clrtap-.*", "listen_address": f"{host}:{CENTRAL}"},
    }


def start(machine, host, **options):
    daemon = Daemon(machine, **listening_on(host))
    daemon.url = f"http://127.0.0.1:{WEB}"
    return daemon.start(**options)


def answering(port):
    """The loopback addresses at which an HTTP server answers."""

    def answers(host):
        try:
            connection = socket.create_connection((host, port), timeout=20)
        except OSError:
            return False
        with connection:
            connection.sendall(b"GET /-/healthy HTTP/1.0\r\n\r\n")
            return connection.recv(5) == b"HTTP/"

    return set(filter(answers, LOOPBACKS))


def ask_to_move(daemon, host):
    daemon.configure(**listening_on(host))
    daemon.process.send_signal(signal.SIGHUP)


def refuse_ipv6_sockets():
    """Answers as a kernel does that was booted with ipv6.disable=1."""
    calls = seccomp.SyscallFilter(seccomp.ALLOW)
    family = seccomp.Arg(0, seccomp.EQ, socket.AF_INET6)
    calls.add_rule(seccomp.ERRNO(errno.EAFNOSUPPORT), "socket", family)
    calls.load()


@pytest.mark.parametrize(
    "setting, restriction, expected",
    [
        ("bindv6only", None, LOOPBACKS),
        ("conf/all/disable_ipv6", None, LOOPBACKS - {"::1"}),
        (None, refuse_ipv6_sockets, LOOPBACKS - {"::1"}),
    ],
    ids=["both families", "no IPv6 address", "no IPv6 in the kernel"],
)
def test_a_bare_port_means_every_address_of_the_host(machine, setting, restriction, expected):
    if setting:
        Path("/proc/sys/net/ipv6", setting).write_text("1")
    daemon = start(machine, "", preexec_fn=restriction)
    assert answering(WEB) == answering(CENTRAL) == expected

    config = ["--config", daemon.config_file]
    assert "clrtap is ready" in Diagnosis(machine, *config, preexec_fn=restriction).text
    machine.run(CLRTAP, "top", *config, preexec_fn=restriction)


def test_a_reload_moves_both_servers_between_overlapping_addresses(machine):
    daemon = start(machine, "127.0.0.1")
    for host, expected in [("0.0.0.0", LOOPBACKS - {"::1"}), ("", LOOPBACKS), ("[::1]", {"::1"})]:
        ask_to_move(daemon, host)
        eventually(lambda: answering(WEB) == answering(CENTRAL) == expected)


@pytest.mark.parametrize("taken", [WEB, CENTRAL])
def test_both_servers_stay_where_they_were_if_one_cannot_move(machine, taken):
    daemon = start(machine, "127.0.0.1")
    with socket.create_server(("127.0.0.3", taken)):
        ask_to_move(daemon, "")
        eventually(lambda: f"cannot listen on :{taken}: Address already in use" in daemon.log())
    assert answering(WEB) == answering(CENTRAL) == {"127.0.0.1"}
