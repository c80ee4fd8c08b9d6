import socket
import time


def eventually(check, timeout=20.0, interval=0.1):
    """Calls `check` until it neither fails an assertion nor returns something false.

    A check that only asserts, and so returns None, passes.
    """
    deadline = time.monotonic() + timeout
    while True:
        try:
            result = check()
            assert result is None or result, f"still {result!r} after {timeout} s"
            return result
        except (AssertionError, OSError):
            if time.monotonic() > deadline:
                raise
        time.sleep(interval)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
