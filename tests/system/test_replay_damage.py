"""Damage inside a recording. tests/bench/damaged_replays.py tries many more seeds."""

import random
import struct

import pytest
from harness.app import App
from harness.damage import SECTOR, capture_of_two_users, measured_replay, replay_damaged, zip_of
from harness.diagnostics import record_nettrace
from harness.lttng import lttng, record
from harness.replay import GOLDEN, golden_copy, replay, replayed
from harness.scrape import Scrape

PACKET_SIZE = 4096
CONTENT_SIZE_OFFSET = 48


def overwrite(file, offset, data):
    with file.open("r+b") as opened:
        opened.seek(offset)
        opened.write(data)


def test_seeded_damage_to_a_capture_does_no_harm(machine):
    capture = capture_of_two_users(machine)
    for original in (capture, zip_of(machine, capture)):
        results = dict(replay_damaged(machine, original, seed) for seed in range(30))
        assert not {what: result.faults() for what, result in results.items() if result.faults()}
        assert sum(result.status == 1 and bool(result.output) for result in results.values()) > 12


def test_seeded_damage_to_a_nettrace_does_no_harm(machine):
    file, _ = record_nettrace(machine, "throw=200", "collect-often=100")
    results = dict(replay_damaged(machine, file, seed) for seed in range(20))
    assert not {what: result.faults() for what, result in results.items() if result.faults()}
    assert any(result.status == 1 and result.output for result in results.values())


def test_a_zeroed_sector_is_reported_and_costs_only_its_packet(machine):
    trace = golden_copy(machine)
    stream = trace / "channel_1"
    sound = stream.read_bytes()
    whole = measured_replay(machine, trace).events
    packet = 2 * PACKET_SIZE
    stream.write_bytes(sound[:packet] + sound[packet + PACKET_SIZE :])
    without_packet = measured_replay(machine, trace).events
    (content_bits,) = struct.unpack_from("=Q", sound, packet + CONTENT_SIZE_OFFSET)
    assert content_bits // 8 > PACKET_SIZE - SECTOR and without_packet < whole

    for offset in range(packet, packet + PACKET_SIZE, SECTOR):
        stream.write_bytes(sound)
        overwrite(stream, offset, bytes(SECTOR))
        result = measured_replay(machine, trace)
        assert result.status == 1 and str(stream) in result.errors and not result.faults()
        assert without_packet <= result.events < whole and "pid 0" not in result.output


def test_a_damaged_declaration_costs_only_the_events_that_need_it(machine):
    declaration = b'name = "DotNETRuntime:RuntimeInformationStart";'
    trace = golden_copy(machine, "trace", (declaration, b'{"' + bytes(len(declaration) - 2)))
    result = replay(machine, trace, "prometheus", check=False)
    assert result.returncode == 1 and "metadata is truncated or damaged" in result.stderr
    events = Scrape(result.stdout).sum("clrtap_events_total")
    assert events > 0.8 * replayed(machine, GOLDEN / "trace").sum("clrtap_events_total")


def test_index_files_are_not_needed(machine, services):
    output = machine.folder / "output"
    record(machine, output, "ExceptionCatchStart")
    App(machine).do("throw=30000")
    lttng(machine, "destroy")
    indexes = list(output.rglob("*.idx"))
    assert indexes
    for index in indexes:
        # These are the first packet's sizes and times, after the file's header and its offset.
        overwrite(index, 16 + 8, random.Random(1).randbytes(32))
    assert replayed(machine, output).sum("dotnet_exceptions_total") == 30000


def test_overlapping_copies_of_a_stream_count_once(machine):
    for name, kept in (("early", slice(5 * PACKET_SIZE)), ("late", slice(3 * PACKET_SIZE, None))):
        stream = golden_copy(machine, f"both/{name}") / "channel_1"
        stream.write_bytes(stream.read_bytes()[kept])
    both = replay(machine, machine.folder / "both")
    assert (both.stdout, both.stderr) == (replay(machine, GOLDEN / "trace").stdout, "")


@pytest.fixture
def converted(machine):
    """The golden trace as babeltrace2 writes it, which only libbabeltrace2 can read."""
    output = machine.folder / "converted"
    machine.run("babeltrace2", GOLDEN / "trace", "--output-format=ctf", f"--output={output}")
    (metadata,) = output.rglob("metadata")
    return metadata.parent


def test_both_decoders_give_the_same_report(machine, converted):
    assert replay(machine, converted).stdout == replay(machine, GOLDEN / "trace").stdout
