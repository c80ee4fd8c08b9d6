"""A relay or an HTTP client misbehaves. No real relay can be made to, so a stand-in sits in front
of the real one's live port and spoils what it sends."""

import socket
import struct
import threading

import pytest
from harness.app import traced
from harness.daemon import Daemon
from harness.waiting import eventually

SPOILERS = {
    "garbage": lambda data: b"\xa5" * len(data),
    # The relay's first two replies are a viewer session's status and the number of sessions.
    "huge-length": lambda data: data.replace(struct.pack(">I", 1), b"\xff" * 4),
    "broken-metadata": lambda data: data.replace(b"typealias", b"typo{lias"),
    "wrong-stream-class": lambda data: data.replace(b"stream {\n\tid = 0", b"stream {\n\tid = 7"),
}


class Proxy:
    def __init__(self, spoil):
        self.spoil = spoil
        self.listener = socket.create_server(("127.0.0.1", 6344))
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with self.listener:
            while True:
                try:
                    viewer = self.listener.accept()[0]
                    relay = socket.create_connection(("127.0.0.1", 5344))
                except OSError:
                    return
                for ends in ((viewer, relay, False), (relay, viewer, True)):
                    threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source, target, spoils):
        try:
            while data := source.recv(1 << 20):
                target.sendall(self.spoil(data) if spoils else data)
            target.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass


@pytest.mark.parametrize("fault", SPOILERS)
def test_a_relay_sends_bad_data(machine, services, fault):
    proxy = Proxy(SPOILERS[fault])
    daemon = Daemon(machine, lttng=services.config | {"live_port": 6344}).start(ready=False)

    def refused_twice():
        machine.run(*traced("throw=1"))
        return daemon.scrape().sum("clrtap_dropped_total", reason="relay_bad_data") >= 2

    eventually(refused_twice, interval=0.5)
    assert daemon.scrape().gaps()["bad_data"] >= 1
    assert daemon.log().count("warning: relay at") == 1
    assert daemon.scrape().sum("process_resident_memory_bytes") < 60e6

    proxy.spoil = lambda data: data
    eventually(
        lambda: machine.run(*traced("throw=9"))
        and 9 in daemon.scrape().by("pid", "dotnet_exceptions_total").values(),
        interval=0.5,
    )
    proxy.listener.shutdown(socket.SHUT_RDWR)


def connect():
    return socket.create_connection(("127.0.0.1", 10464), timeout=10)


def is_closed_without_an_answer(client):
    try:
        return client.recv(100) == b""
    except ConnectionResetError:
        return True


def test_slow_oversized_and_garbled_requests_end_their_connections(machine):
    daemon = Daemon(machine, web={"timeout": "500ms"}).start()
    for request in [
        b"GET /met",
        b"GET /met",
        b"GET / HTTP/1.1\r\nA: " + b"a" * 20000,
        b"\0\1\r\n\r\n",
    ]:
        with connect() as client:
            client.sendall(request)
            assert is_closed_without_an_answer(client)
    with connect() as client:
        client.sendall(b"POST /metrics HTTP/1.1\r\nContent-Length: 999\r\n\r\n")
        assert client.makefile("rb").read().startswith(b"HTTP/1.1 405")
    drops = daemon.scrape().by("reason", "clrtap_dropped_total")
    assert (drops["http_timeout"], drops["http_bad_request"]) == (2, 2)
    assert daemon.log().count("timeout") == 1


def test_many_idle_connections_do_not_keep_a_scrape_out(machine, daemon):
    clients = [connect() for _ in range(640)]
    assert daemon.scrape().sum("clrtap_dropped_total", reason="http_overload") >= 640 - 64
    assert is_closed_without_an_answer(clients[0])
    assert daemon.log().count("too many connections") == 1
    for client in clients:
        client.close()
