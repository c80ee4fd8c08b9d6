"""The harness's own promises, on which every other test's verdict rests."""

import pytest
from harness.waiting import NotYet, Violation, eventually, eventually_passes, invariant


def test_none_is_not_a_condition_that_holds():
    with pytest.raises(NotYet, match="still None"):
        eventually(lambda: None, timeout=0)


def test_false_is_not_a_check_that_passes():
    with pytest.raises(Violation):
        eventually_passes(lambda: False)


def test_what_fails_only_at_first_is_not_hidden():
    def asserts():
        assert next(tries)
        return True

    tries = iter([False, True])
    with pytest.raises(AssertionError):
        eventually(asserts, interval=0)
    tries = iter([False, True])
    with pytest.raises(Violation):
        eventually_passes(lambda: invariant(next(tries), "broken"), interval=0)
    tries = iter([False, True])
    assert eventually_passes(asserts, interval=0)


def test_each_reload_has_taken_effect_when_it_returns(daemon):
    for port in range(10470, 10475):
        daemon.reload(web={"listen_address": f"127.0.0.1:{port}"})
        assert f"serving http://127.0.0.1:{port}/" in daemon.log()
    with pytest.raises(AssertionError, match="keeping the old config"):
        daemon.reload(web={"listen_address": f"127.0.0.1:{port}"}, no_such_key=1)
