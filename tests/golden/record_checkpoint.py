"""Stores a checkpoint of a new format: tests/isolated.sh tests/golden/record_checkpoint.py"""

from harness.checkpoints import STORED, app_series, format_written, in_the_stored_boot
from harness.daemon import STATE, Daemon
from harness.diagnostics import DiagnosedApp
from harness.machine import Machine
from harness.waiting import eventually

machine = Machine()
try:
    with in_the_stored_boot(machine):
        daemon = Daemon(machine).start()
        app = DiagnosedApp(machine).wait_until_traced(daemon)
        app.do("allocate=20 throw=20 throw-types=1 contend=3 block-pool=600 collect=2 sleep=1500")
        app.exit()
        eventually(lambda: daemon.caught_up().sum("dotnet_process_running") == 0)
        series = app_series(daemon)
        daemon.process.kill()
        daemon.process.wait()
    folder = STORED / f"format-{format_written()}"
    folder.mkdir(parents=True)  # Never over one that a release has written.
    (folder / "checkpoint").write_bytes((STATE / "checkpoint").read_bytes())
    (folder / "series.txt").write_text("".join(series))
finally:
    machine.close()
