"""Traces written here, for what a real session cannot be made to record: the bridge withholds
throw events, and a loss cannot be aimed at the middle of a pause."""

import struct

import pytest
from harness.damage import MEMORY_LIMIT, measured_replay, zip_of
from harness.replay import replay, replayed

FIELDS = {
    "ExceptionThrown_V1": "string _ExceptionType;",
    "ExceptionCatchStart": "string _MethodName;",
    "GCSuspendEEBegin_V1": "u64 _Reason;",
    "GCRestartEEEnd_V1": "u64 _ClrInstanceID;",
    "GCHeapStats_V2": "u64 _length; u8 ___data__[_length];",
}
THROW, CATCH, SUSPEND, RESTART, HEAP_STATS = range(len(FIELDS))
METADATA = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; signed = false; } := u8;
typealias integer { size = 64; align = 8; signed = false; } := u64;
trace { major = 1; minor = 8; byte_order = le; };
clock { name = monotonic; freq = 1000; offset_s = 1700000000; };
typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := ms;
stream {
  packet.context := struct { ms timestamp_begin; ms timestamp_end; u64 content_size;
    u64 packet_size; u64 packet_seq_num; u64 events_discarded; };
  event.header := struct { u64 id; ms timestamp; };
  event.context := struct { u64 _vpid; u64 _%s; };
};
"""


def event(time, kind, value=1, thread=1, pid=7):
    payload = value.encode() + b"\0" if isinstance(value, str) else struct.pack("<Q", value)
    return struct.pack("<4Q", kind, time, pid, thread) + payload


def packet(begin, end, *events, number=0, discarded=0):
    bits = (48 + sum(map(len, events))) * 8
    return struct.pack("<6Q", begin, end, bits, bits, number, discarded) + b"".join(events)


def write(machine, *streams, thread_context="vtid"):
    folder = machine.folder / "trace"
    folder.mkdir()
    classes = (
        f'event {{ name = "DotNETRuntime:{name}"; id = {kind}; fields := struct {{ {fields} }}; }};'
        for kind, (name, fields) in enumerate(FIELDS.items())
    )
    (folder / "metadata").write_text(METADATA % thread_context + "\n".join(classes))
    for cpu, stream in enumerate(streams):
        (folder / f"channel_{cpu}").write_bytes(stream)
    return folder


@pytest.mark.parametrize("thread_context", ["vtid", "another"])
def test_throw_and_catch_events_count_each_exception_once(machine, thread_context):
    """Two threads are in flight at once, and each is caught on the other's CPU."""
    trace = write(
        machine,
        packet(0, 9, event(1, THROW, "A"), event(3, CATCH, "M", 2), event(5, THROW, "A")),
        packet(0, 9, event(2, THROW, "B", 2), event(4, CATCH, "M"), event(6, CATCH, "M")),
        thread_context=thread_context,
    )
    scrape = replayed(machine, trace)
    assert scrape.sum("dotnet_exceptions_total") == 3
    by_type = scrape.by("error_type", "dotnet_exceptions_by_type_total")
    assert by_type == {"A": 2, "B": 1, "other": 0}


@pytest.mark.parametrize(
    "after_loss, reason, metric, lost",
    [
        ({"number": 1, "discarded": 2}, "buffer_overflow", "clrtap_lost_events_total", 2),
        ({"number": 4}, "ring_overrun", "clrtap_lost_packets_total", 3),
    ],
)
def test_no_pause_spans_a_loss_in_another_stream(machine, after_loss, reason, metric, lost):
    pauses = [(10, 13), (90, 900), (2000, 2004)]
    events = [event(*edge) for pause in pauses for edge in zip(pause, (SUSPEND, RESTART))]
    trace = write(
        machine, packet(0, 3000, *events), packet(0, 100) + packet(800, 1000, **after_loss)
    )
    scrape = replayed(machine, trace)
    assert scrape.sum("dotnet_gc_pause_time_seconds_total") == pytest.approx(0.007)
    assert scrape.gaps() == {reason: 1} and scrape.sum(metric) == lost


def test_a_short_packed_event_is_counted_and_left_out(machine):
    trace = write(machine, packet(0, 9, event(1, HEAP_STATS, 0), event(2, CATCH, "M")))
    scrape = replayed(machine, trace, check=False)
    assert scrape.sum("clrtap_dropped_total", reason="malformed_event") == 1
    assert scrape.sum("dotnet_exceptions_total") == 1


def test_a_length_that_the_library_trusts_ends_with_status_1_in_little_memory(machine):
    trace = write(machine, packet(0, 9, event(1, HEAP_STATS, 10_000_000)))
    result = measured_replay(machine, zip_of(machine, trace))
    assert result.status == 1 and "damaged" in result.errors
    assert result.peak_memory < MEMORY_LIMIT and not result.left_behind


def test_processes_past_the_limit_are_not_lost_in_silence(machine):
    trace = write(
        machine, packet(0, 99, *(event(pid, CATCH, "M", pid=pid) for pid in range(1, 31)))
    )
    assert len(replayed(machine, trace).series("dotnet_exceptions_total")) == 30
    result = replay(machine, trace, check=False, processes={"limit": 20})
    assert result.returncode == 1 and "processes.limit" in result.stderr


def test_the_configs_rules_and_sums_apply(machine):
    trace = write(machine, packet(0, 9, *(event(pid, CATCH, "M", pid=pid) for pid in (1, 2, 3))))
    config = {
        "prometheus": {"sum_by_app": True},
        "processes": {"rules": [{"match": {"app": "unknown"}, "name": "Shop"}]},
    }
    [series] = replayed(machine, trace, **config).series("dotnet_exceptions_total")
    assert (series.labels, series.value) == ({"app": "Shop"}, 3)
