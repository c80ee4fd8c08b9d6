"""Waiting for something to come about, without hiding what goes wrong meanwhile."""

import socket
import time


class NotYet(AssertionError):
    """What was asked for is not there, such as a series, and may still come."""


class Violation(Exception):
    """An invariant does not hold. It is never retried."""


def invariant(holds, message):
    if not holds:
        raise Violation(message)


def eventually(condition, timeout=20.0, interval=0.1):
    """Calls `condition` until it returns something true, and returns that.

    NotYet and OSError count as false. Any other failed assertion ends the wait at once.
    """

    def check():
        result = condition()
        if not result:
            hint = "; a check that only asserts needs eventually_passes" if result is None else ""
            raise NotYet(f"still {result!r} after {timeout} s{hint}")
        return result

    return _retry(check, (NotYet, OSError), timeout, interval)


def eventually_passes(check, timeout=20.0, interval=0.1):
    """Calls `check` until none of its assertions fails, and returns its result.

    What must hold on every try belongs in `invariant`, not in an assertion.
    """
    result = _retry(check, (AssertionError, OSError), timeout, interval)
    invariant(result is None or result, f"the check gave {result!r}; a condition needs eventually")
    return result


def _retry(attempt, errors, timeout, interval):
    deadline = time.monotonic() + timeout
    while True:
        try:
            return attempt()
        except errors:
            if time.monotonic() > deadline:
                raise
        time.sleep(interval)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
