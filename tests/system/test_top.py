"""`clrtap top`, piped and in a real terminal."""

import os
import signal

import pytest
from harness.machine import CLRTAP
from harness.named import named_app
from harness.waiting import eventually, eventually_passes
from test_web_security import TLS, bcrypt, configured, make_certificate, start

HOSTILE = "Red\x1b[31m \x9b2J\x07\u202e"
SHOWN = "Red?[31m_?2J??"


class Tmux:
    def __init__(self, machine):
        self.machine = machine
        self.run("new-session", "-d", "-x", "120", "-y", "12", "bash --norc")

    def run(self, *words):
        socket = self.machine.folder / "tmux"
        return self.machine.run("tmux", "-S", socket, "-f", "/dev/null", *words).stdout

    def type(self, *keys):
        self.run("send-keys", *keys)

    def screen(self):
        return self.run("capture-pane", "-p")

    def apps(self):
        return [line.split()[0] for line in self.screen().splitlines()[3:-1] if line]

    def is_taken(self):
        return self.run("display", "-p", "#{alternate_on}#{cursor_flag}").strip() != "01"


def once(machine, *options):
    heading, *rows = machine.run(CLRTAP, "top", "--once", *options).stdout.splitlines()
    return [dict(zip(heading.split(), row.split(), strict=True)) for row in rows]


def test_once_is_a_plain_sorted_table(machine, daemon):
    assert once(machine) == []
    assert "clrtap exec" in machine.run(CLRTAP, "top").stderr
    small, large = named_app(machine, "Alpha"), named_app(machine, HOSTILE)
    small.do("retain=2 collect=2 throw=3000")
    large.do("retain=40 collect=2")
    scrape = daemon.caught_up()

    def check():
        rows = once(machine, "--sort", "heap", "--address", daemon.url)
        assert [(row["APP"], int(row["PID"])) for row in rows] == [
            (SHOWN, large.pid),
            ("Alpha", small.pid),
        ]
        heap = scrape.sum("dotnet_gc_last_collection_heap_size_bytes", pid=large.pid)
        assert float(rows[0]["HEAP_MB"]) == pytest.approx(heap / 1e6, abs=0.06)
        assert once(machine, "--sort", "exceptions")[0]["APP"] == "Alpha"

    eventually_passes(check)


@pytest.mark.parametrize(
    "options, cause",
    [
        ([], "no table from 127.0.0.1:10464: Connection refused"),
        (["--address", "ftp://x"], "--address takes HOST:PORT"),
    ],
)
def test_errors_name_their_cause(machine, options, cause):
    result = machine.run(CLRTAP, "top", "--once", *options, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_reaches_a_daemon_with_tls_and_passwords(machine):
    authority, _ = make_certificate(machine, "server")
    both = machine.folder / "client.pem"
    both.write_text("".join(file.read_text() for file in make_certificate(machine, "client")))
    clients = {"client_auth_type": "RequireAndVerifyClientCert", "client_ca_file": "client.crt"}
    users = {"me": bcrypt(machine, "pass:wörd")}
    start(configured(machine, tls_server_config=TLS | clients, basic_auth_users=users))
    right = {"SSL_CERT_FILE": authority, "CLRTAP_CERTIFICATE": both, "CLRTAP_LOGIN": "me:pass:wörd"}

    def top(address="https://127.0.0.1", **wrong):
        result = machine.run(CLRTAP, "top", "--address", address, env=right | wrong, check=False)
        return result.stdout if result.returncode == 0 else result.stderr

    assert top().startswith("APP ")
    assert "use https://" in top("127.0.0.1")
    assert "certificate verify failed" in top("https://localhost")
    assert "certificate verify failed" in top(SSL_CERT_FILE=both)
    assert "USER:PASSWORD in CLRTAP_LOGIN" in top(CLRTAP_LOGIN="me:other")
    assert "CLRTAP_CERTIFICATE" in top(CLRTAP_CERTIFICATE="")
    assert "cannot read a certificate and its key" in top(CLRTAP_CERTIFICATE=authority)


def test_in_a_terminal(machine, daemon):
    named_app(machine, "Alpha").do("retain=2 collect=2")
    named_app(machine, HOSTILE).do("retain=40 collect=2")
    tmux = Tmux(machine)
    tmux.type(f"{CLRTAP} top --sort heap", "Enter")
    eventually(lambda: tmux.apps() == [SHOWN, "Alpha"])
    tmux.type("r")
    eventually(lambda: tmux.apps() == ["Alpha", SHOWN])
    tmux.type(*["Left"] * 8, "r")
    eventually(lambda: tmux.apps() == [SHOWN, "Alpha"])
    tmux.run("resize-window", "-x", "60")
    eventually(lambda: "RSS_MB" not in tmux.screen() and "PAUSED%" in tmux.screen())

    daemon.stop()
    eventually(lambda: "no table from" in tmux.screen() and tmux.apps() == [])
    daemon.start()
    eventually(lambda: "clrtap is" in tmux.screen())
    tmux.type("q")
    eventually(lambda: not tmux.is_taken())

    tmux.type(f"{CLRTAP} top", "Enter")
    eventually(tmux.is_taken)
    (top,) = [
        pid
        for pid, name in machine.processes().items()
        if name == "clrtap" and pid != daemon.process.pid
    ]
    os.kill(top, signal.SIGTERM)
    eventually(lambda: not tmux.is_taken())
    tmux.type("clear; stty -a | grep -ow -- '-*echo'", "Enter")
    eventually(lambda: tmux.screen().startswith("echo\n"))
