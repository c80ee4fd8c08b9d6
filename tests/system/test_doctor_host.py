"""Each finding of `clrtap doctor` about the host."""

import os
import re
import shutil
import signal
import sys

import pytest
from harness.app import App
from harness.daemon import Daemon
from harness.doctor import Diagnosis
from harness.lttng import lttng, sessions
from harness.machine import ALICE, CLRTAP, SOURCE
from harness.waiting import eventually, eventually_passes, listens
from test_web_security import TLS, bcrypt, configured, make_certificate, start

NOTHING_RUNS = ("no-session-daemon", "no-relay", "not-running")


def with_config(machine, **config):
    return "--config", Daemon(machine, name="doctor", **config).config_file


def test_a_sound_host_has_no_findings(machine, daemon):
    diagnosis = Diagnosis(machine)
    diagnosis.only()
    assert f"session {sessions(machine)[0]} is active" in diagnosis.text


def test_nothing_runs(machine):
    assert "clrtap run" in Diagnosis(machine).only(*NOTHING_RUNS)
    service = with_config(machine, lttng={"start_daemons": False})
    assert Diagnosis(machine, *service).only(*NOTHING_RUNS).startswith("systemctl enable")


def test_lttng_is_missing_or_old(machine):
    env = {"PATH": str(machine.folder)}
    Diagnosis(machine, env=env).only("lttng-missing", *NOTHING_RUNS)
    old = machine.folder / "lttng-sessiond"
    old.write_text("#!/bin/sh\necho 2.9.3\n")
    old.chmod(0o755)
    Diagnosis(machine, env=env).only("lttng-too-old", *NOTHING_RUNS)


def test_the_config_is_wrong(machine):
    diagnosis = Diagnosis(machine, *with_config(machine, colour="red"))
    assert diagnosis.only("bad-config") and "colour" in diagnosis.text


def test_the_bridge_is_missing(machine):
    (machine.folder / "bin").mkdir()
    Diagnosis(machine, program=[shutil.copy(CLRTAP, machine.folder / "bin")]).only("no-bridge")


def test_there_is_no_session(machine, services):
    Diagnosis(machine).only("no-session", "not-running")


def test_the_session_daemon_hangs(machine, services):
    services.signal("sessiond", signal.SIGSTOP)
    Diagnosis(machine).only("session-daemon-hung", "not-running")


def test_the_daemon_lacks_the_group(machine, services):
    config = {"state_dir": str(machine.folder_of(ALICE)), "lttng": services.config}
    daemon = Daemon(machine, user=ALICE, **config).start(ready=False)
    problems = ("not-ready", "no-session")
    diagnosis = Diagnosis(machine, "--config", daemon.config_file)
    assert f"--groups tracing {ALICE}" in diagnosis.only("not-in-tracing-group", *problems)
    os.chown("/run/lttng/client-lttng-sessiond", 0, 0)
    Diagnosis(machine, "--config", daemon.config_file).only("no-tracing-group", *problems)


def test_an_ordinary_user_is_told_what_was_not_checked(machine, services):
    daemon = Daemon(machine, state_dir="/run/clrtap", lttng=services.config).start()
    for groups in ([], ["tracing"]):
        options = {"user": ALICE, "extra_groups": groups}
        diagnosis = Diagnosis(machine, "--config", daemon.config_file, **options)
        assert diagnosis.only() is None and "run this as root" in diagnosis.text


def test_the_daemon_hangs(machine, daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    Diagnosis(machine).only("not-answering")


def test_another_program_has_the_port(machine):
    machine.start(sys.executable, "-m", "http.server", "--bind=127.0.0.1", 10464)
    eventually(lambda: listens(10464))
    Diagnosis(machine).only("port-taken", "no-session-daemon", "no-relay")


def test_the_state_folder_is_full(machine):
    machine.run("sh", "-ec", "mkdir /run/clrtap; mount -t tmpfs -o size=1M tmpfs /run/clrtap")
    Diagnosis(machine).only("state-full", *NOTHING_RUNS)


def test_carbon_is_down(machine, daemon):
    addresses = ["127.0.0.1:10464", "127.0.0.1:2003"]
    diagnosis = Diagnosis(machine, *with_config(machine, graphite={"address": addresses}))
    assert diagnosis.only("no-carbon")
    assert re.findall(r"reached at (\S+)", diagnosis.text) == addresses[1:]


@pytest.mark.parametrize("rule", ["DotNETRuntime:ExceptionThrown_V1", "DotNETRuntime:*", "--all"])
def test_another_session_has_the_crashing_tracepoint_until_the_fix(machine, daemon, rule):
    lttng(machine, "create", "it's;$HOME", "--no-output")
    lttng(machine, "enable-event", "--userspace", rule)
    machine.run("sh", "-c", Diagnosis(machine).only("crashing-tracepoint"))
    Diagnosis(machine).only()


def test_rules_that_leave_the_tracepoint_out_are_harmless(machine, daemon):
    lttng(machine, "create", "careful", "--no-output")
    lttng(machine, "enable-event", "-u", "DotNET*", "--exclude=DotNETRuntime:ExceptionThrown*")
    lttng(machine, "enable-event", "-u", "--all", "--loglevel=TRACE_INFO")
    lttng(machine, "enable-event", "-u", "DotNETRuntime:GC*")
    Diagnosis(machine).only()


def test_each_finding_is_documented_and_tested():
    def text_of(*patterns):
        return "".join(file.read_text() for pattern in patterns for file in SOURCE.glob(pattern))

    code = text_of("lib/doctor/*.cpp", "daemon/commands/doctor.cpp")
    found = re.findall(r'\.finding\(\s*"([a-z-]+)"', code)
    assert len(found) == code.count(".finding(")
    ids = set(found)
    assert ids == set(re.findall(r"^\| `([a-z-]+)` \|", text_of("docs/doctor.md"), re.M))
    tests = text_of("tests/system/test_*.py")
    assert {id for id in ids if f'"{id}"' not in tests} == set()


@pytest.mark.parametrize("guard", ["tls", "password"])
def test_a_guarded_daemon_is_unchecked_and_not_at_fault(machine, guard):
    make_certificate(machine, "server")
    users = {"a": bcrypt(machine, "b")}
    daemon = configured(
        machine, **({"tls_server_config": TLS} if guard == "tls" else {"basic_auth_users": users})
    )
    start(daemon)

    def check():
        diagnosis = Diagnosis(machine, "--config", daemon.config_file)
        assert diagnosis.only() is None and "wants TLS or a password" in diagnosis.text

    eventually_passes(check)


def test_with_tops_variables_a_guarded_daemon_is_checked_in_full(machine):
    intermediate = make_certificate(machine, "intermediate", make_certificate(machine, "root"))
    make_certificate(machine, "server", intermediate)
    both = machine.folder / "client.pem"
    both.write_text("".join(file.read_text() for file in make_certificate(machine, "client")))
    clients = {"client_auth_type": "RequireAndVerifyClientCert", "client_ca_file": "client.crt"}
    users = {"me": bcrypt(machine, "secret")}
    daemon = configured(machine, tls_server_config=TLS | clients, basic_auth_users=users)
    start(daemon)
    right = {"SSL_CERT_FILE": intermediate[0], "CLRTAP_CERTIFICATE": both}
    right["CLRTAP_LOGIN"] = "me:secret"

    def doctor(*options, **wrong):
        return Diagnosis(machine, "--config", daemon.config_file, *options, env=right | wrong).text

    eventually(lambda: "clrtap is ready" in doctor())
    App(machine).do("throw=1")
    eventually(lambda: "ok         its events arrive" in doctor())
    assert "clrtap is ready" in doctor("--address", "https://127.0.0.1")
    assert "certificate verify failed" in doctor("--address", "https://localhost")
    assert "certificate verify failed" in doctor(SSL_CERT_FILE=both)
    assert "HTTP status 401" in doctor(CLRTAP_LOGIN="me:other")
    assert "clrtap cannot be asked" in doctor(CLRTAP_CERTIFICATE="")
