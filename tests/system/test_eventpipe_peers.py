"""The socket: who may stand in for clrtap, and what a bad peer can do to it."""

import socket
import struct

import pytest
from harness.daemon import Daemon
from harness.diagnostics import BY_TYPE, PORTS, SOCKET, STOCK, DiagnosedApp, attach, needs_net6
from harness.machine import ALICE, BOB, CLRTAP
from harness.waiting import eventually

GREETING = b"ADVR_V1\0" + bytes(16) + struct.pack("<QH", 1, 0)


def dropped(daemon, reason):
    return daemon.scrape().sum("clrtap_dropped_total", reason=reason)


def answer(payload):
    """Connects as a runtime would, and answers one command. Returns it and the connection."""
    peer = socket.socket(socket.AF_UNIX)
    peer.settimeout(30)
    peer.connect(str(SOCKET))
    peer.sendall(GREETING)
    command = peer.recv(65536)
    peer.sendall(b"DOTNET_IPC_V1\0" + struct.pack("<HBBH", 20 + len(payload), 255, 0, 0) + payload)
    return command[16:18], peer


def test_env_names_the_socket_without_a_daemon(machine):
    def ports(*options, **env):
        script = 'eval "$("$@")"; echo "$DOTNET_DiagnosticPorts"'
        return machine.run("sh", "-c", script, "-", CLRTAP, "env", *options, env=env).stdout.strip()

    assert ports() == ""
    assert ports("--diagnostics") == f"{SOCKET},nosuspend"
    assert ports("--diagnostics", DOTNET_DiagnosticPorts="/a") == f"/a;{SOCKET},nosuspend"


@pytest.mark.parametrize("state", ["squatted", "squatted/below", "open/state", "a,b", "x" * 100])
def test_apps_are_not_pointed_where_another_user_could_listen(machine, state):
    shared = machine.folder / "shared"
    machine.run("install", "-d", "-m", "1777", shared)
    machine.run("mkdir", shared / "squatted", user=BOB)
    machine.run("install", "-d", "-m", "777", shared / "open")
    env = {"CLRTAP_STATE_DIR": str(shared / state)}
    result = machine.run(CLRTAP, "env", "--diagnostics", user=ALICE, env=env, check=False)
    assert result.returncode != 0 and result.stdout == "" and "state_dir" in result.stderr

    env = {"CLRTAP_STATE_DIR": str(shared / "new")}
    machine.run(CLRTAP, "env", "--diagnostics", user=ALICE, env=env)
    assert (shared / "new").stat().st_uid == ALICE


@pytest.mark.parametrize(
    "stream",
    [b"x" * 100, b"Nettrace\x14\0\0\0!FastSerialization.1\5\5\1" + b"\xff" * 100],
    ids=["junk", "huge-name"],
)
def test_a_bad_stream_is_counted_and_other_apps_go_on(machine, daemon, stream):
    app = DiagnosedApp(machine, STOCK, PORTS)
    first, _ = answer(bytes(24 + 5 * 4))
    second, session = answer(bytes(8))
    assert (first, second) == (b"\4\4", b"\2\3"), "process information, then tracing"
    session.sendall(stream)
    eventually(lambda: dropped(daemon, "diagnostics_bad_data") == 1)
    assert session.recv(1) == b""
    assert not daemon.scrape().series("dotnet_process_info", pid=1), "the pid that it claimed"
    app.wait_until_traced(daemon).do("throw=5")
    eventually(lambda: daemon.scrape().sum(BY_TYPE) == 5)


def test_one_user_cannot_take_every_place(machine):
    daemon = Daemon(machine, diagnostics={"limit_per_user": 1}).start()
    DiagnosedApp(machine, STOCK, PORTS, user=ALICE).wait_until_traced(daemon)
    refused = DiagnosedApp(machine, STOCK, PORTS, user=ALICE)
    DiagnosedApp(machine, STOCK, PORTS, user=BOB).wait_until_traced(daemon)
    assert 1 <= dropped(daemon, "diagnostics_refused") < 10, "it is not made to reconnect in a loop"
    assert not daemon.scrape().series("dotnet_process_info", pid=refused.pid)
    refused.exit()


def test_an_ignored_app_gets_no_session(machine):
    rules = [{"match": {"user": str(BOB)}, "ignore": True}]
    daemon = Daemon(machine, processes={"rules": rules}).start()
    ignored = DiagnosedApp(machine, STOCK, PORTS, user=BOB)
    traced = DiagnosedApp(machine, STOCK, PORTS, user=ALICE).wait_until_traced(daemon)
    assert len(ignored.threads()) < len(traced.threads()) - 1


@pytest.mark.every_runtime
@pytest.mark.skipif(not needs_net6.args[0], reason="needs .NET Core 3.1; see tests/all-runtimes.sh")
def test_an_older_runtime_is_left_alone(machine):
    app = DiagnosedApp(machine, STOCK)
    daemon = Daemon(machine, diagnostics=attach(machine)).start()
    eventually(lambda: "need .NET 6" in daemon.log())
    assert dropped(daemon, "diagnostics_refused") == 0
    app.exit()
