"""Paths, zips and traces that are odd or damaged."""

import os
import pty
import re
import signal
import struct
import subprocess
import zipfile

import pytest
from harness.machine import CLRTAP
from harness.replay import GOLDEN, golden_copy, points, replay, replayed

TRACE = GOLDEN / "trace"
PACKET_SIZE = 4096
END_TIME_OFFSET = 40


def zip_of_golden(machine, folder="app.trace/lttngTrace/ünï", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(machine.folder / "app.trace.zip", "w", method) as archive:
        for file in sorted(TRACE.iterdir(), reverse=True):
            archive.writestr(f"{folder}/{file.name}", file.read_bytes())
    return machine.folder / "app.trace.zip"


def busiest_stream(trace):
    return max(trace.glob("channel*"), key=lambda file: file.stat().st_size)


def another_trace(machine, name, host=b"golden", later=0):
    """The golden trace with another identity, and its clock `later` seconds ahead."""
    metadata = (TRACE / "metadata").read_bytes()
    identity = metadata[4:20]
    text = re.search(rb'uuid = "(.{8})', metadata)[1]
    offset = re.search(rb"offset = (\d+)", metadata)[1]
    return golden_copy(
        machine,
        name,
        (identity, bytes(4) + identity[4:]),
        (text, b"0" * 8),
        (offset, b"%d" % (int(offset) + later * 10**9)),
        (b'hostname = "golden', b'hostname = "' + host),
    )


def refusal(machine, path, **options):
    result = replay(machine, path, check=False, **options)
    assert result.returncode == 1 and not result.stdout
    return result.stderr


def test_wrong_paths_name_the_cause(machine):
    (machine.folder / "empty").mkdir()
    assert "No such file" in refusal(machine, machine.folder / "missing")
    assert "no LTTng trace" in refusal(machine, machine.folder / "empty")
    assert "give its folder" in refusal(machine, TRACE / "metadata")
    others = golden_copy(machine, "others", (b"DotNETRuntime:", b"AnotherTracer:"))
    assert "no CLR events" in refusal(machine, others)
    (others / "metadata").write_text("/* CTF 1.8 */ trace {")
    assert f"{others} cannot be read" in refusal(machine, others)


@pytest.mark.parametrize("folder", ["app.trace/lttngTrace/ünï", "../../escaped", "{}/escaped"])
def test_a_zip_equals_its_folder_and_leaves_nothing(machine, folder):
    archive = zip_of_golden(machine, folder.format(machine.folder))
    scratch = machine.folder / "scratch"
    scratch.mkdir()
    output = replay(machine, archive, env={"TMPDIR": str(scratch)}).stdout
    assert output == replay(machine, TRACE).stdout
    assert not list(scratch.iterdir()) and not list(machine.folder.rglob("escaped"))


def test_a_zip_cannot_expand_without_limit(machine):
    archive = zip_of_golden(machine, "trace")
    with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED) as appended:
        appended.writestr("trace/zeros", bytes(257 << 20))
    assert "expands to more than 256 MiB" in refusal(machine, archive)


def test_a_truncated_zip_gives_what_it_has(machine):
    archive = zip_of_golden(machine, method=zipfile.ZIP_STORED)
    os.truncate(archive, archive.stat().st_size - 3 * PACKET_SIZE)
    result = replay(machine, archive, check=False)
    assert result.returncode == 1 and "zip is truncated" in result.stderr
    assert "Garbage collections" in result.stdout


def test_a_truncated_stream_gives_each_whole_event(machine):
    trace = golden_copy(machine)
    stream = busiest_stream(trace)
    whole = replayed(machine, trace).sum("clrtap_events_total")
    counts = []
    for size in (2 * PACKET_SIZE + 2000, 2 * PACKET_SIZE + 1000, 2 * PACKET_SIZE + 10, 500, 3):
        os.truncate(stream, size)
        result = replay(machine, trace, check=False)
        assert result.returncode == 1 and f"{stream} is truncated" in result.stderr
        counts.append(int(re.match(r"Events: (\d+)", result.stdout)[1]))
    assert whole > counts[0] > counts[1] > counts[2] > counts[3] > counts[4]


def test_truncated_metadata_gives_the_events_that_it_describes(machine):
    trace = golden_copy(machine)
    size = (trace / "metadata").stat().st_size
    for cut in range(size - 100, 0, -500):
        os.truncate(trace / "metadata", cut)
        result = replay(machine, trace, check=False)
        assert result.returncode == 1 and "metadata is truncated" in result.stderr
        assert result.stdout or cut < size - 100


@pytest.mark.parametrize("size", [0, 8001, 2**61, 2**63])
@pytest.mark.parametrize("offset", [END_TIME_OFFSET + 8, END_TIME_OFFSET + 16])
def test_an_impossible_packet_size_ends_its_stream(machine, offset, size):
    trace = golden_copy(machine)
    with busiest_stream(trace).open("r+b") as stream:
        stream.seek(3 * PACKET_SIZE + offset)
        stream.write(struct.pack("=Q", size))
    result = replay(machine, trace, check=False)
    assert result.returncode == 1 and "Garbage collections" in result.stdout


def test_a_zip_is_read_past_a_damaged_entry(machine):
    archive = zip_of_golden(machine)
    with zipfile.ZipFile(archive, "a") as appended:
        appended.write(TRACE / "metadata", "second/metadata")
        first = appended.infolist()[0]
        for stream in TRACE.glob("channel*"):
            appended.write(stream, f"second/{stream.name}")
    with archive.open("r+b") as file:
        file.seek(first.header_offset + len(first.FileHeader()))
        file.write(b"\xff" * 8)
    result = replay(machine, archive, check=False)
    assert result.returncode == 1 and "zip is truncated or damaged" in result.stderr
    assert replay(machine, TRACE).stdout.split("\n\n")[1].strip() in result.stdout


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGPIPE])
def test_a_signal_ends_a_stalled_replay_and_leaves_nothing(machine, ending):
    scratch = machine.folder / "scratch"
    scratch.mkdir()
    config = machine.folder / "config.yaml"
    config.write_text("graphite: {interval: 1s, by_name: true}")
    command = CLRTAP, "replay", zip_of_golden(machine), "--format", "graphite", "--config", config
    process = machine.start(
        *command,
        env={"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        pipesize=4096,
        # A shell has its background jobs ignore SIGINT, and the tests may be one.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert os.read(process.stdout.fileno(), 1) and list(scratch.iterdir())
    process.stdout.close() if ending == signal.SIGPIPE else process.send_signal(ending)
    assert process.wait(timeout=30) == -ending
    assert not list(scratch.iterdir()) and not machine.processes()


def test_a_damaged_stream_does_not_stop_the_others(machine):
    trace = golden_copy(machine, "both/first")
    another_trace(machine, "both/second", host=b"second")
    with busiest_stream(trace).open("r+b") as stream:
        stream.seek(PACKET_SIZE + 84)
        stream.write(b"\xff" * 100)
    result = replay(machine, trace.parent, check=False)
    assert result.returncode == 1 and "is damaged" in result.stderr
    expected = replay(machine, TRACE).stdout.split("\n\n")[1]
    assert expected.replace("on golden", "on second").strip() in result.stdout


def test_hosts_stay_apart(machine):
    golden_copy(machine, "relay/golden")
    another_trace(machine, "relay/second", host=b"second")
    each = replayed(machine, TRACE).sum("dotnet_exceptions_total")
    by_host = replayed(machine, machine.folder / "relay").by("host", "dotnet_exceptions_total")
    assert by_host == {"golden": each, "second": each}


def test_idle_years_add_only_one_window_of_flushes(machine):
    golden_copy(machine, "relay/first")
    another_trace(machine, "relay/second", later=10**9)
    once = points(replay(machine, TRACE, "graphite").stdout)
    twice = points(replay(machine, machine.folder / "relay", "graphite").stdout)
    assert 2 * len(once) < len(twice) <= 2 * len(once) + 7
    settled = twice[max(stamp for stamp in twice if stamp < min(once) + 10**8)]
    assert settled["dotnet.golden.Workload.0.exceptions.per_second"] == 0


@pytest.mark.parametrize("time", [2**61, 2**64 - 2**40])
def test_a_wild_timestamp_does_not_flood_graphite(machine, time):
    trace = golden_copy(machine)
    with busiest_stream(trace).open("r+b") as stream:
        stream.seek(PACKET_SIZE + END_TIME_OFFSET - 8)
        stream.write(struct.pack("=QQ", time, time + 10**9))
    result = replay(machine, trace, "graphite", check=False)
    assert result.returncode == 1 and "warning" in result.stderr
    assert 0 < len(points(result.stdout)) < 20


def test_progress_shows_only_on_a_terminal(machine):
    assert replay(machine, TRACE).stderr == ""
    screen, terminal = pty.openpty()
    machine.run(
        CLRTAP, "replay", TRACE, capture_output=False, stdout=subprocess.PIPE, stderr=terminal
    )
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert shown.startswith(b"\rLooking for traces") and shown.endswith(b"\r\x1b[K")
