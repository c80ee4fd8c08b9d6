"""A checkpoint of every format that was ever released opens whole."""

import shutil

import pytest
from harness.checkpoints import STORED, app_series, format_written, in_the_stored_boot
from harness.daemon import STATE, Daemon


@pytest.mark.parametrize("stored", sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def test_a_stored_checkpoint_gives_the_series_that_it_had(machine, stored):
    STATE.mkdir()
    shutil.copy(stored / "checkpoint", STATE)
    # Without LTTng no time passes for it, so the stored process does not expire.
    with in_the_stored_boot(machine):
        daemon = Daemon(machine, lttng={"start_daemons": False}).start(ready=False)
    expected = (stored / "series.txt").read_text().splitlines(keepends=True)
    assert len(expected) > 100 and set(expected) <= set(app_series(daemon))
    assert (STORED / f"format-{format_written()}").is_dir(), "see tests/golden/record_checkpoint.py"
