"""What `cmake --install` puts under a prefix. tests/roots/package.sh checks the package."""

import re
import shlex

import pytest
import yaml
from harness.app import App, assert_exact
from harness.daemon import Daemon
from harness.machine import ALICE, BUILD, DOTNET, SOURCE, WORKLOAD


@pytest.fixture
def prefix(machine):
    prefix = machine.folder / "opt"
    machine.run("cmake", "--install", BUILD, "--prefix", prefix, env={"LD_LIBRARY_PATH": "/own"})
    return prefix


def test_the_environment_file_makes_an_app_traceable(machine, daemon, prefix):
    def variables(name):
        words = shlex.split((prefix / "share/clrtap" / name).read_text(), comments=True)
        return dict(word.split("=", 1) for word in words)

    env = variables("app.env")
    assert env["LD_LIBRARY_PATH"] == str(prefix / "lib/clrtap") and "LTTNG_HOME" not in env
    for name, options in (("app.env", []), ("app-diagnostics.env", ["--diagnostics"])):
        printed = machine.run(prefix / "bin/clrtap", "env", "--format=docker", *options).stdout
        assert variables(name) == dict(line.split("=", 1) for line in printed.splitlines())
    account = App(machine, [DOTNET, WORKLOAD, "serve"], env=env, user=ALICE).do("throw=9 collect=1")
    assert_exact(daemon.caught_up(), account)


def test_the_config_suits_the_service_and_outlasts_another_install(machine, prefix):
    file = prefix / "etc/clrtap/clrtap.yaml"
    machine.run(prefix / "bin/clrtap", "check-config", file)
    config = yaml.safe_load(file.read_text())
    assert config["state_dir"] == "/run/clrtap" and config["lttng"] == {"start_daemons": False}
    file.write_text("log_level: debug\n")
    machine.run("cmake", "--install", BUILD, "--prefix", prefix)
    assert file.read_text() == "log_level: debug\n"


def test_commands_find_the_service_by_its_config(machine, prefix):
    settings = {"state_dir": "/run/moved", "web": {"listen_address": "127.0.0.1:9000"}}
    (prefix / "etc/clrtap/clrtap.yaml").write_text(yaml.safe_dump(settings))
    Daemon(machine, incidents={"directory": str(machine.folder), "after": "0s"}, **settings).start()
    machine.run(prefix / "bin/clrtap", "top", "--once")
    assert machine.run(prefix / "bin/clrtap", "capture").stdout.startswith(str(machine.folder))


def test_the_units_are_valid_and_hardened(machine, prefix):
    units = sorted(prefix.glob("lib/systemd/system/*"))
    assert len(units) == 3
    assert "clrtap" not in machine.run("systemd-analyze", "verify", "--man=no", *units).stderr
    machine.run("systemd-analyze", "security", "--offline=true", "--threshold=20", *units)


def test_the_manual_page_and_the_completion_know_the_command_line(machine, prefix):
    def offers(*words):
        script = f"""source /usr/share/bash-completion/bash_completion
            source {prefix}/share/bash-completion/completions/clrtap
            COMP_WORDS=(clrtap "$@") COMP_CWORD=$# COMP_LINE="clrtap $*"; COMP_POINT=${{#COMP_LINE}}
            _clrtap {prefix}/bin/clrtap; echo "${{COMPREPLY[@]}}" """
        return set(machine.run("bash", "-c", script, "-", *words).stdout.split())

    commands = offers("") - {"--help", "--version"}
    assert {"run", "doctor", "list-metrics"} <= commands
    assert offers("env", "--format", "s") == {"shell", "systemd"}
    assert offers("exec", "--d") == {"--diagnostics"}
    page = (prefix / "share/man/man1/clrtap.1").read_text().replace("\\-", "-")
    assert set(re.findall(r"^\.SS (\S+)", page, re.M)) == commands
    options = set().union(*(offers(command, "--") for command in commands)) - {"--help"}
    assert options - set(re.findall(r"--[a-z-]+", page)) == set()


def test_the_package_builds_with_the_same_libraries():
    def names(text):
        return set(re.findall(r"\b(?:lib[a-z0-9.-]+|[a-z-]+-dev)\b", text))

    depends = (SOURCE / "debian/control").read_text().partition("Standards-Version")[0]
    assert names(depends) == names((SOURCE / "deploy/packages.txt").read_text())
