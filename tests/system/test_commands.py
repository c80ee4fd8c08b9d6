"""Starting, stopping, and the commands that need no daemon."""

import gzip
import os
import re
import signal
import stat

import pytest
from harness.app import App, assert_exact, traced
from harness.daemon import STATE, Daemon
from harness.lttng import Lttng, sessions
from harness.machine import ALICE, CLRTAP, SOURCE

BRIDGE = str(CLRTAP.parent.parent / "lib/clrtap")


def variables(text):
    return dict(line.split("=", 1) for line in text.splitlines())


@pytest.mark.parametrize("own", [None, "/opt/lib", "/a b/$x`y\"z':/c"])
def test_env_and_exec_agree_and_keep_the_library_path(machine, own):
    env = {"LD_LIBRARY_PATH": own} if own else {}
    by_exec = variables(machine.run(CLRTAP, "exec", "--", "env", env=env).stdout)
    assert by_exec["LD_LIBRARY_PATH"] == (f"{own}:{BRIDGE}" if own else BRIDGE)
    assert by_exec["DOTNET_EventSourceFilter"] == by_exec["COMPlus_EventSourceFilter"] == "none"

    docker = variables(machine.run(CLRTAP, "env", "--format", "docker", env=env).stdout)
    assert len(docker) > 6 and docker.items() <= by_exec.items()
    for form in ("shell", "systemd"):
        script = f'set -a; eval "$({CLRTAP} env --format {form})"; env'
        assert docker.items() <= variables(machine.run("sh", "-c", script, env=env).stdout).items()


def test_exec_becomes_the_command(machine):
    result = machine.run(
        CLRTAP, "exec", "--", "sh", "-c", 'echo "$@"; exit 9', "-", "--help", "", check=False
    )
    assert (result.returncode, result.stdout) == (9, "--help \n")
    result = machine.run(CLRTAP, "exec", "--", "no-such-program", check=False)
    assert result.returncode == 127 and "no-such-program" in result.stderr


def test_a_wrong_config_gets_file_line_key_and_expectation(machine):
    assert "is valid" in machine.run(CLRTAP, "check-config", SOURCE / "config/clrtap.yaml").stdout
    file = machine.folder / "wrong.yaml"
    file.write_text("graphite:\n  prefix: x\n  interval: 10\n")
    for command in (["check-config", file], ["run", "--config", file]):
        result = machine.run(CLRTAP, *command, check=False)
        assert result.returncode == 78
        assert f"{file}:3: graphite.interval: expected a duration with a unit" in result.stderr


def test_the_web_endpoints(machine, daemon):
    App(machine).do("throw=1 collect=2 contend=1")
    text = daemon.caught_up().text
    assert re.search(r'^clrtap_build_info\{version="\d+\.\d+\.\d+"\} 1$', text, re.M)
    machine.run("promtool", "check", "metrics", input=text)
    status, body, headers = daemon.get("/metrics", **{"Accept-Encoding": "deflate, gzip"})
    assert (status, headers["Content-Encoding"]) == (200, "gzip")
    assert b"dotnet_exceptions_total" in gzip.decompress(body)
    assert "Content-Encoding" not in daemon.get("/metrics", **{"Accept-Encoding": "gzip;q=0"})[2]
    assert [daemon.get(path)[0] for path in ("/-/healthy", "/-/ready", "/nothing")] == [
        200,
        200,
        404,
    ]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("user", [None, ALICE])
def test_its_own_daemons_are_private_and_end_with_it(machine, user, how):
    env = {"XDG_RUNTIME_DIR": str(machine.folder_of(user))} if user else {}
    state = machine.folder_of(user) / "clrtap" if user else STATE
    daemon = Daemon(machine, user=user, env=env).start()
    app = App(machine, user=user, env=env)
    account = app.do("throw=10 collect=1")
    assert_exact(daemon.caught_up(), account)

    listening = machine.run("ss", "--listening", "--tcp", "--numeric", "--no-header").stdout
    assert {line.split()[3].rsplit(":", 1)[0] for line in listening.splitlines()} == {"127.0.0.1"}
    for private in (state / "relay", state / "checkpoint"):
        assert stat.S_IMODE(private.stat().st_mode) & 0o077 == 0

    daemon.stop(how)
    app.do("throw=1")
    app.exit()
    assert machine.processes() == {}
    assert not list((state / "relay").glob("*/*"))
    assert all(name.startswith("lttng-ust-wait") for name in os.listdir("/dev/shm"))
    assert "warning" not in daemon.log()


def test_a_member_of_the_tracing_group_uses_the_systems_session_daemon(machine):
    Lttng(machine).start("sessiond")
    daemon = Daemon(machine, user=ALICE, state_dir=str(machine.folder_of(ALICE) / "state"))
    daemon.start(extra_groups=["tracing"])
    machine.run(*traced("throw=4"))
    assert daemon.caught_up().sum("dotnet_exceptions_total") == 4
    daemon.stop()
    assert sessions(machine) == []


def test_a_second_clrtap_is_refused(machine, daemon):
    result = machine.run(CLRTAP, "run", check=False)
    assert result.returncode == 1 and "another clrtap is already running" in result.stderr
    other = Daemon(machine, name="other", state_dir=str(machine.folder / "other"))
    result = machine.run(CLRTAP, "run", "--config", other.config_file, check=False)
    assert result.returncode == 1 and "cannot listen on 127.0.0.1:10464" in result.stderr
    assert daemon.is_ready() and len(sessions(machine)) == 1


def test_the_quickstart_shows_moving_numbers_and_leaves_nothing_running(machine):
    output = machine.run(SOURCE / "deploy/quickstart.sh", "--seconds", "5", timeout=900).stdout
    assert "http://127.0.0.1:10464/" in output
    megabytes = [float(row) for row in re.findall(r"^(?: +\d+){3} +([\d.]+)", output, re.M)]
    assert megabytes[-1] > megabytes[0] > 0
    assert machine.processes() == {}


@pytest.mark.parametrize(
    "words, named",
    [([], "subcommand"), (["bogus"], "bogus"), (["top", "--sort", "colour"], "{app,pid,paused")],
)
def test_a_wrong_command_line_is_named(machine, words, named):
    result = machine.run(CLRTAP, *words, check=False)
    assert result.returncode == 2 and named in result.stderr
