"""An app's resident memory while brief threads come and go, each of which throws once.

Usage, after tests/run.sh: tests/isolated.sh tests/bench/thread_churn.py [THREADS [RENEW_AFTER]]
"""

import sys

from harness.app import SMALL_HEAP
from harness.daemon import Daemon
from harness.diagnostics import BY_TYPE, DiagnosedApp
from measuring import machine, memory_bytes

STRETCHES = 10


def main(threads=200_000, renew_after=2000):
    with machine() as host:
        daemon = Daemon(host, diagnostics={"renew_after_threads": renew_after}).start()
        app = DiagnosedApp(host, env=SMALL_HEAP).wait_until_traced(daemon)
        for stretch in range(1, STRETCHES + 1):
            app.do(f"threads-paced={threads // STRETCHES} collect=2 sleep=2500 collect=2")
            # The rest is mostly LTTng's ring, which is touched once and then stays as it is.
            total, own = (memory_bytes(app.pid, kind) / 2**20 for kind in ("Rss", "Anonymous"))
            done = stretch * threads // STRETCHES
            heap = app.native_heap() / 2**20
            print(f"{done:,} threads: RSS {total:.1f} MiB, anonymous {own:.1f}, malloc {heap:.1f}")
        scrape = daemon.caught_up()
        lost = scrape.sum("clrtap_lost_events_total")
        print(f"{scrape.sum(BY_TYPE):,.0f} exceptions by type, {lost:,.0f} events lost")
        print("gaps:", scrape.gaps())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
