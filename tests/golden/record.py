"""Records tests/golden/trace anew: tests/isolated.sh tests/golden/record.py"""

import json
import shutil
import socket

from harness.app import App
from harness.lttng import Lttng, lttng, traces
from harness.machine import Machine, libc
from harness.replay import GOLDEN

CLONE_NEWUTS = 0x4000000
# Not the JIT's, which would be most of the bytes.
EVENTS = """RuntimeInformationStart AssemblyLoad_V1 ThreadCreated ExceptionCatchStart GCStart
    ContentionStop_V1 GCStart_V2 GCEnd_V1 GCSuspendEEBegin_V1 GCSuspendEEEnd_V1 GCRestartEEEnd_V1
    GCHeapStats_V2 GCGlobalHeapHistory_V4 GCPerHeapHistory_V3 GCFinalizersEnd_V1 GCDynamicEvent
    GCAllocationTick_V4 GCJoin_V2""".split()

machine = Machine()
try:
    assert libc.unshare(CLONE_NEWUTS) == 0
    socket.sethostname("golden")
    Lttng(machine).start("sessiond")
    output = machine.folder / "output"
    lttng(machine, "create", "golden", f"--output={output}")
    lttng(machine, "enable-channel", "-u", "--subbuf-size=4k", "--num-subbuf=64", "channel")
    lttng(machine, "add-context", "-u", "-t", "vpid", "-t", "vtid")
    names = ",".join(f"DotNETRuntime:{event}" for event in EVENTS)
    lttng(machine, "enable-event", "-u", "-c", "channel", names)
    lttng(machine, "start")
    app = App(machine, env={"COMPlus_GCgen0size": "200000"})
    app.do("allocate=4 throw=20 emit=1 contend=3 sleep=4000 retain=2 collect=1 throw=7 sleep=4000")
    account = app.do("allocate-large=2 collect-background=1 throw=11 sleep=4000 collect=0 throw=2")
    app.exit()
    lttng(machine, "destroy")

    [trace] = traces(output)
    shutil.rmtree(GOLDEN / "trace", ignore_errors=True)
    shutil.copytree(trace, GOLDEN / "trace", ignore=shutil.ignore_patterns("index"))
    (GOLDEN / "account.json").write_text(json.dumps(account, indent=2) + "\n")
finally:
    machine.close()
