"""Every format, from a small trace of the workload. CLRTAP_UPDATE_GOLDEN=1 rewrites the files."""

import json
import os

import pytest
from harness.app import assert_exact
from harness.replay import GOLDEN, golden_copy, points, replay, replayed

TRACE = GOLDEN / "trace"
ACCOUNT = json.loads((GOLDEN / "account.json").read_text())
# A quote, a backtick, a backslash, a line break, an escape and bytes that are not UTF-8.
ODD_APP = b"Workload, Version", b'"`\\\n\x1b\xff\xc3z, Version'


@pytest.mark.parametrize("form", ["report", "prometheus", "graphite"])
def test_output_equals_the_golden_file(machine, form):
    output = replay(machine, TRACE, form, graphite={"by_name": True}).stdout
    golden = GOLDEN / f"{form}.txt"
    if os.environ.get("CLRTAP_UPDATE_GOLDEN"):
        golden.write_text(output)
    assert output.splitlines() == golden.read_text().splitlines()


def test_the_golden_counts_are_the_runtimes_own(machine):
    scrape = replayed(machine, TRACE)
    assert_exact(scrape, ACCOUNT, app="Workload")
    assert scrape.sum("dotnet_monitor_lock_contentions_total") == ACCOUNT["contentions"]
    assert not scrape.series("dotnet_jit_compiled_methods_total"), "not recorded, so not zero"


def test_json_agrees_with_the_page(machine):
    scrape = replayed(machine, TRACE)
    document = json.loads(replay(machine, TRACE, "json").stdout)
    [process] = document["processes"]
    assert document["complete"] and len(process["metrics"]) > 20
    for name, all_series in process["metrics"].items():
        for series in all_series:
            labels = process["labels"] | series["labels"]
            if "value" in series:
                assert series["value"] == pytest.approx(scrape.sum(name, **labels), rel=1e-12)
            else:
                assert series["count"] == scrape.sum(name + "_count", **labels)
    pauses = process["gc_pauses"]
    lengths = [pause["seconds"] for pause in pauses["longest"]]
    assert pauses["count"] == scrape.sum("dotnet_gc_pause_duration_seconds_count")
    assert lengths == sorted(lengths, reverse=True) and lengths[0] == pauses["max"]
    assert len(lengths) == min(10, pauses["count"])


def test_odd_names_stay_text_in_every_format(machine):
    trace = golden_copy(machine, "odd", ODD_APP, (b"Plain", b"P\xff\xc3\\n"))
    page = replay(machine, trace, "prometheus").stdout
    assert 'app="\\"`\\\\\\n' in page and "捕获异常" in page and "Tick`Line\\nEnd" in page
    machine.run("promtool", "check", "metrics", input=page)
    assert json.loads(replay(machine, trace, "json").stdout)["processes"][0]["labels"]["app"]
    assert "\x1b" not in replay(machine, trace).stdout
    for flush in points(
        replay(machine, trace, "graphite", graphite={"by_name": True}).stdout
    ).values():
        assert all(path.isascii() and path.isprintable() for path in flush)


def test_flush_intervals_agree(machine):
    fine, coarse = (
        points(replay(machine, TRACE, "graphite", graphite={"interval": interval}).stdout)
        for interval in ("1s", "10s")
    )
    assert all(stamp % 10 == 0 for stamp in coarse) and len(fine) > 10
    shared = fine.keys() & coarse.keys()
    assert shared
    for stamp in shared:
        assert fine[stamp] == coarse[stamp]
    last = fine[max(fine)]
    assert last == coarse[max(coarse)]
    root = "dotnet.golden.Workload.0.exceptions."
    assert last[root + "total"] == ACCOUNT["exceptions"]
    [process] = json.loads(replay(machine, TRACE, "json").stdout)["processes"]
    seconds = process["last_event"] - process["first_event"]
    assert last[root + "per_second"] == pytest.approx(ACCOUNT["exceptions"] / seconds)
    assert max(fine) == int(process["last_event"]) + 1
