"""On the bytes that a relay stored, lib/sources/ctf and libbabeltrace2 give the same events."""

import pytest
from harness.app import LTTNG_HAS_CONTENTION, App
from harness.daemon import Daemon
from harness.lttng import lttng, record, traces
from harness.machine import CLRTAP

ORACLE = CLRTAP.with_name("decoder_oracle")
SHORT_HEADER_SPAN = 2**32


def agreed_events(machine, folder):
    [trace] = traces(folder)
    ours, theirs = (
        sorted(machine.run(ORACLE, decoder, trace).stdout.splitlines())
        for decoder in ("ours", "babeltrace")
    )
    assert len(ours) == len(theirs)
    for our_event, their_event in zip(ours, theirs):
        assert our_event == their_event
    return ours


@pytest.mark.every_runtime
def test_both_decoders_give_the_same_fields(machine, services):
    daemon = Daemon(machine, lttng=services.config).start()
    # The live timer starts a new packet during a pause. In this session the pause lies inside one,
    # where only an extended header can span it.
    record(machine, machine.folder / "unflushed", "ExceptionCatchStart")
    app = App(machine)
    app.do("emit=2 contend=5 retain=10 allocate=50 collect-background=2 throw=100 finalize=5")
    app.do("sleep=4400 throw=1 collect=2")
    app.exit()
    lttng(machine, "destroy", "by-hand")
    live_events = daemon.caught_up().sum("clrtap_events_total")

    events = agreed_events(machine, services.output)
    assert len(events) == live_events
    text = "\n".join(events)
    for sample in ("GCStart_V2 ", " __data__=x", "捕获异常".encode().hex()):
        assert sample in text
    assert (" DurationNs=0x" in text) == LTTNG_HAS_CONTENTION

    events = agreed_events(machine, machine.folder / "unflushed")
    times = sorted(int(event.split()[0]) for event in events)
    assert max(later - earlier for earlier, later in zip(times, times[1:])) > SHORT_HEADER_SPAN
