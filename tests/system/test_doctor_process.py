"""Each finding of `clrtap doctor` about a process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness.app import App, traced
from harness.daemon import Daemon
from harness.diagnostics import STOCK, DiagnosedApp, attach
from harness.doctor import Diagnosis
from harness.machine import ALICE, BOB, CLRTAP, DOTNET, WORKLOAD
from harness.pods import BRIDGE, app_command
from harness.waiting import eventually

UNTRACED = [DOTNET, WORKLOAD, "serve"]
PROVIDER = "libcoreclrtraceptprovider.so"


def app_with(machine, changes, command=UNTRACED, **options):
    """The right environment, but for `changes`. None removes a variable, under both prefixes."""
    lines = machine.run(CLRTAP, "env", "--format", "docker").stdout.splitlines()
    env = dict(line.split("=", 1) for line in lines)
    for name, value in changes.items():
        env[name] = value
        env.pop(name.replace("DOTNET_", "COMPlus_") if "DOTNET_" in name else None, None)
    return App(machine, command, env={k: v for k, v in env.items() if v is not None}, **options)


def replace_provider(machine, edit):
    for provider in DOTNET.parent.glob(f"shared/*/*/{PROVIDER}"):
        copy = machine.folder / f"provider-{provider.parent.name}"
        copy.write_bytes(edit(provider.read_bytes()))
        machine.run("mount", "--bind", copy, provider)


def test_sound_processes_have_no_findings(machine, daemon):
    first, second = App(machine), App(machine, user=ALICE)
    assert Diagnosis(machine).text.count("its events arrive") == 2
    text = Diagnosis(machine, second.pid).text
    assert f"Workload (pid {second.pid}, user {ALICE}, .NET " in text
    assert f"pid {first.pid}," not in text and text.endswith("\nno findings\n")


def test_an_ordinary_user_checks_their_own_daemon_and_apps(machine):
    Daemon(
        machine, user=ALICE, env=(env := {"XDG_RUNTIME_DIR": str(machine.folder_of(ALICE))})
    ).start()
    App(machine, user=ALICE, env=env)
    App(machine, UNTRACED, user=BOB)
    diagnosis = Diagnosis(machine, user=ALICE, env=env)
    diagnosis.only()
    assert "its events arrive" in diagnosis.text and "another user's" in diagnosis.text
    lost = app_with(machine, {}, user=ALICE)
    diagnosis = Diagnosis(machine, lost.pid, user=ALICE, env=env)
    assert diagnosis.only("variable-missing") and "LTTNG_HOME" in diagnosis.text


def test_a_pid_that_is_not_dotnet_is_an_error(machine):
    result = machine.run(CLRTAP, "doctor", os.getpid(), check=False)
    assert result.returncode == 1 and "no .NET process has the pid" in result.stderr


@pytest.mark.parametrize(
    "finding, changes",
    [
        ("not-opted-in", {"DOTNET_EnableEventLog": None}),
        ("hidden-listener", {"DOTNET_EventSourceFilter": None}),
        ("variable-missing", {"DOTNET_LTTngConfig": None}),
        ("variable-wrong", {"DOTNET_LTTngConfig": "Microsoft-Windows-DotNETRuntime:1:4:\x1b[2J"}),
        ("lttng-turned-off", {"DOTNET_LTTng": "0"}),
        ("bridge-not-on-path", {"LD_LIBRARY_PATH": "/opt/own"}),
    ],
)
def test_the_environment_is_wrong(machine, daemon, finding, changes):
    app_with(machine, changes).do("throw=1 collect=0")
    diagnosis = Diagnosis(machine)
    assert diagnosis.only(finding) and "\x1b" not in diagnosis.text


def test_a_rule_that_ignores_a_process_silences_it(machine):
    daemon = Daemon(machine, processes={"rules": [{"match": {"app": "Work.*"}, "ignore": True}]})
    daemon.start()
    App(machine, UNTRACED)
    diagnosis = Diagnosis(machine, "--config", daemon.config_file)
    assert diagnosis.only() is None and "ignores it" in diagnosis.text


def test_the_runtime_is_too_old(machine, daemon):
    # No current distribution can run 2.1, so a program with threads maps a file of that name.
    library = machine.folder / "Microsoft.NETCore.App/2.1.30/libcoreclr.so"
    library.parent.mkdir(parents=True)
    library.write_text("old")
    program = f"""import mmap, threading as t
kept = mmap.mmap((file := open("{library}", "r+b")).fileno(), 0)
for _ in range(3): t.Thread(target=t.Event().wait).start()
print(flush=True); t.Event().wait()"""
    machine.start(sys.executable, "-c", program, stdout=subprocess.PIPE).stdout.readline()
    Diagnosis(machine).only("runtime-too-old")


@pytest.mark.parametrize(
    "finding, edit",
    [
        ("no-provider", lambda content: b""),
        ("provider-unlinked", lambda content: content.replace(b"liblttng-ust.so.0", b"l" * 17)),
        ("provider-not-loadable", lambda content: content.replace(b"ust.so.0", b"ust.so.9")),
    ],
)
def test_the_provider_is_broken(machine, daemon, finding, edit):
    replace_provider(machine, edit)
    App(machine)
    Diagnosis(machine).only(finding)


def test_no_restart_is_advised_for_a_runtime_that_could_not_be_traced_anyway(machine, daemon):
    replace_provider(machine, lambda content: b"")
    App(machine, UNTRACED)
    Diagnosis(machine).only("no-provider")


def test_the_app_may_not_open_the_session_daemons_socket(machine, daemon):
    for socket in Path("/run/lttng").glob("lttng-ust-sock-*"):
        socket.chmod(0o600)
    App(machine, user=ALICE)
    Diagnosis(machine).only("not-connected")


def test_the_apps_user_may_not_read_the_bridge(machine, daemon):
    private = Path(shutil.copytree(BRIDGE, machine.folder / "private"))
    private.chmod(0o700)
    app_with(machine, {"LD_LIBRARY_PATH": str(private)}, user=ALICE)
    Diagnosis(machine).only("bridge-not-loadable")


def test_the_program_has_file_capabilities_until_the_fix(machine, daemon):
    program = shutil.copy(DOTNET, "/run/dotnet")
    machine.run("setcap", "cap_net_bind_service=ep", program)
    machine.run("mount", "--bind", program, DOTNET)
    app = App(machine, user=ALICE)
    machine.run("sh", "-c", Diagnosis(machine).only("loader-restricted"))
    app.exit()
    App(machine, user=ALICE)
    Diagnosis(machine).only()


@pytest.mark.parametrize(
    "finding, volume",
    [
        ("bridge-hidden", "clrtap-libraries"),
        ("socket-hidden", "lttng-sockets"),
    ],
)
def test_a_container_lacks_a_mount(machine, daemon, finding, volume):
    App(machine, app_command(machine, without=[volume]))
    assert "in its container" in Diagnosis(machine).only(finding)


def test_the_session_daemon_is_of_another_release(machine, daemon):
    for socket in Path("/run/lttng").glob("lttng-ust-sock-*"):
        socket.rename(socket.with_name("lttng-ust-sock-99"))
    App(machine)
    Diagnosis(machine).only("lttng-mismatch")


def test_no_events_arrive(machine):
    daemon = Daemon(machine, processes={"limit": 1}).start()
    App(machine)
    eventually(lambda: daemon.scrape().series("dotnet_process_info"))
    assert "processes.limit" in Diagnosis(machine, App(machine).pid).only("no-events")


def test_a_process_that_clrtap_attaches_to_needs_no_environment(machine):
    daemon = Daemon(machine, diagnostics=attach(machine)).start()
    DiagnosedApp(machine, STOCK).wait_until_traced(daemon)
    assert "its events arrive" in Diagnosis(machine, "--config", daemon.config_file).text


def test_the_daemon_counts_what_it_does_not_trace_without_privilege(machine, services):
    # A pid namespace with its own /proc, so that the apps of other tests do not count.
    holder = machine.start("unshare", "--pid", "--fork", "--mount-proc", "sleep", "infinity")
    children = Path(f"/proc/{holder.pid}/task/{holder.pid}/children")
    init = eventually(lambda: children.read_text().strip())
    eventually(lambda: Path(f"/proc/{init}/comm").read_text() == "sleep\n")
    inside = ["nsenter", f"--target={init}", "--pid", "--mount"]
    rules = [{"match": {"command_line": "sleep=1 "}, "ignore": True}]
    state = str(machine.folder_of(BOB))
    daemon = Daemon(machine, state_dir=state, lttng=services.config, processes={"rules": rules})
    as_bob = ["setpriv", f"--reuid={BOB}", f"--regid={BOB}", "--groups=tracing"]
    for command in (UNTRACED, UNTRACED, [DOTNET, WORKLOAD, "sleep=1", "serve"]):
        App(machine, inside + command)
    machine.start(*inside, *as_bob, CLRTAP, "run", "--config", daemon.config_file)
    eventually(daemon.is_ready)
    App(machine, inside + traced("serve"))
    App(machine, inside + app_command(machine))
    App(machine, inside + app_command(machine, without=["clrtap-libraries"]))
    eventually(lambda: daemon.scrape().sum("clrtap_untraced_processes") == 3, 90, 1)
    assert daemon.scrape().sum("clrtap_processes", state="running") == 2
