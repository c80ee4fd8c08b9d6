"""Something that clrtap reads about an app hangs, as with a dead NFS or LDAP server. A FIFO
mounted over a file hangs its reader, and a FUSE mount that nobody serves hangs every access."""

import contextlib
import ctypes
import os
import signal
import subprocess
import time
from pathlib import Path

from harness.app import App, assert_exact, traced
from harness.daemon import Daemon
from harness.diagnostics import STOCK, DiagnosedApp, attach, needs_net6
from harness.incidents import Recorder
from harness.machine import ALICE, CLONE_NEWNS, libc
from harness.waiting import eventually, eventually_passes

EXCEPTIONS = "dotnet_exceptions_total"
PTRACE_SEIZE = 0x4206


def new_fifo(machine):
    fifo = machine.folder / f"fifo-{time.monotonic_ns()}"
    os.mkfifo(fifo)
    return fifo


def release(fifo, content, unmount):
    """Waits until a reader hangs, unmounts the FIFO, and gives that reader the content."""
    writer = eventually(lambda: os.open(fifo, os.O_WRONLY | os.O_NONBLOCK))
    subprocess.run([str(word) for word in unmount], check=True)
    if content:
        os.write(writer, content)
    os.close(writer)


@contextlib.contextmanager
def hanging_command_line(machine, pid):
    file, fifo = Path(f"/proc/{pid}/cmdline"), new_fifo(machine)
    content = file.read_bytes()
    machine.run("mount", "--bind", fifo, file)
    yield
    release(fifo, content, ["umount", "--lazy", file])


def start_with_hanging_file(daemon, file):
    """Only clrtap's reads of the file hang. Returns a function that ends that."""
    fifo = new_fifo(daemon.machine)

    def mount():
        assert libc.unshare(CLONE_NEWNS) == 0
        subprocess.run(["mount", "--bind", fifo, file], check=True)

    def mend():
        release(fifo, b"", ["nsenter", "-t", daemon.process.pid, "-m", "umount", "--lazy", file])

    daemon.start(preexec_fn=mount)
    return mend


@contextlib.contextmanager
def hanging_file_system(folder):
    with open("/dev/fuse", "r+b", buffering=0) as device:
        options = f"fd={device.fileno()},rootmode=40000,user_id=0,group_id=0,allow_other"
        assert libc.mount(b"dead", bytes(folder), b"fuse", 0, options.encode()) == 0
        try:
            yield
        finally:
            subprocess.run(["umount", "--lazy", "--no-canonicalize", folder], check=True)


def test_a_hung_user_lookup_delays_only_the_names_that_depend_on_it(machine, services):
    rules = [{"match": {"command_line": "sleep=1$", "user": "daemon"}, "name": "by-user"}]
    daemon = Daemon(machine, lttng=services.config, processes={"rules": rules})
    mend = start_with_hanging_file(daemon, "/etc/passwd")
    waiting, other = App(machine, traced("serve", "sleep=1"), user=1), App(machine, user=1)
    waiting.do("throw=3")
    other.do("throw=5")
    eventually(lambda: daemon.scrape().by("app", EXCEPTIONS) == {"Workload": 5})
    eventually(lambda: f"pid {waiting.pid} is counted, but has no series" in daemon.log())

    mend()  # The lookup that hung now fails, as after a timeout.
    eventually(lambda: daemon.scrape().by("app", EXCEPTIONS) == {"Workload": 5, "by-user": 3})
    assert daemon.scrape().by("user", "dotnet_process_info") == {"daemon": 2}


def test_a_hung_command_line_delays_only_its_own_name_even_over_a_restart(machine, services):
    rules = [{"match": {"command_line": "sleep=1$"}, "name": "by-command-line"}]
    daemon = Daemon(machine, lttng=services.config, processes={"rules": rules}).start()
    daemon.process.send_signal(signal.SIGSTOP)
    stuck = App(machine, traced("serve", "sleep=1"))
    with hanging_command_line(machine, stuck.pid):
        daemon.process.send_signal(signal.SIGCONT)
        stuck.do("throw=3")
        App(machine).do("throw=5")
        eventually(lambda: daemon.scrape().by("app", EXCEPTIONS) == {"Workload": 5})
        daemon.stop()
        daemon.log_file.unlink()
        daemon.start()
        eventually(lambda: f"pid {stuck.pid} is counted, but has no series" in daemon.log())
        assert daemon.scrape().by("app", EXCEPTIONS) == {"Workload": 5}
    eventually_passes(lambda: assert_exact(daemon.scrape(), stuck.account, app="by-command-line"))


def test_an_incident_rule_waits_for_a_hung_command_line_without_holding_up_scrapes(machine):
    rules = [{"match": {"command_line": "serve"}, "gc_pause_over": "1ms"}]
    daemon = Recorder(machine, rules=rules).start()
    app = App(machine)
    eventually(lambda: daemon.scrape().series(EXCEPTIONS, pid=app.pid))
    with hanging_command_line(machine, app.pid):
        app.do("retain=50 collect=2 sleep=2000 throw=3")
        assert daemon.caught_up().sum(EXCEPTIONS) == 3
    daemon.await_counts(gc_pause=1)


@needs_net6
def test_a_hung_tmpdir_keeps_no_other_app_from_being_attached_to(machine):
    stuck = DiagnosedApp(machine, STOCK, user=ALICE)
    with hanging_file_system(machine.folder_of(ALICE)):
        daemon = Daemon(machine, diagnostics=attach(machine)).start()
        DiagnosedApp(machine, STOCK).wait_until_traced(daemon)
        daemon.reload(diagnostics=attach(machine, app="Workload"))
        assert not daemon.scrape().series(EXCEPTIONS, pid=stuck.pid)
    stuck.wait_until_traced(daemon)


def test_a_hung_name_lookup_for_carbon_does_not_keep_clrtap_from_its_relay(machine, services):
    graphite = {"address": "carbon.test:2003", "interval": "1s"}
    daemon = Daemon(machine, lttng=services.config, graphite=graphite)
    start_with_hanging_file(daemon, "/etc/hosts")
    eventually(lambda: daemon.scrape().sum("clrtap_graphite_queue_points") > 0)
    services.kill("relayd")
    eventually(lambda: not daemon.is_ready())
    services.start("relayd")
    eventually(daemon.is_ready)


def test_a_daemon_that_cannot_be_reaped_is_replaced(machine, daemon):
    relay = daemon.embedded("lttng-relayd")
    # A dead process's parent cannot reap it until its tracer has.
    assert libc.ptrace(PTRACE_SEIZE, relay, ctypes.c_void_p(), ctypes.c_void_p()) == 0
    os.kill(relay, signal.SIGKILL)
    try:
        eventually(lambda: daemon.embedded("lttng-relayd") != relay and daemon.is_ready())
    finally:
        os.waitpid(relay, 0)
    eventually(lambda: not Path(f"/proc/{relay}").exists())
