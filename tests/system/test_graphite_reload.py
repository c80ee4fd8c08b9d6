"""What becomes of the points that wait for a carbon when a reload changes `graphite.address`."""

import socket
import time

from harness.backends import Carbon
from harness.daemon import Daemon
from harness.waiting import eventually

UP, DOWN, OTHER = 2003, 2004, 2005
EVENTS = "dotnet.*.clrtap.self.events.total"
REMOVED = {"reason": "graphite_address_removed"}


def graphite(*ports):
    return {"address": [f"127.0.0.1:{port}" for port in ports], "interval": "1s"}


def reload_with_a_backlog(machine, before, after):
    """UP gets all its points before the reload. Returns the daemon and a stamp that DOWN lacks."""
    daemon = Daemon(machine, graphite=graphite(*before)).start()
    eventually(lambda: daemon.scrape().sum("clrtap_graphite_errors_total") >= 2)
    flushed = int(time.time())
    # After a failure each flush is confirmed at once, which empties this carbon's queue.
    carbon = Carbon(machine, UP).start()
    eventually(lambda: carbon.points(EVENTS))
    delivered = int(time.time())
    eventually(lambda: max(carbon.points(EVENTS)) > delivered)
    daemon.reload(graphite=graphite(*after))
    return daemon, flushed


def first_stamp_at(port):
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.settimeout(20)
        with listener.accept()[0] as peer:
            return int(peer.makefile().readline().split()[2])


def test_an_address_that_stays_keeps_its_queue_when_it_moves_up_the_list(machine):
    daemon, flushed = reload_with_a_backlog(machine, [UP, DOWN], [DOWN])
    assert first_stamp_at(DOWN) <= flushed
    assert daemon.scrape().sum("clrtap_dropped_total", **REMOVED) == 0


def test_an_address_that_replaces_another_takes_over_its_queue(machine):
    daemon, flushed = reload_with_a_backlog(machine, [UP, DOWN], [OTHER, UP])
    assert first_stamp_at(OTHER) <= flushed
    assert daemon.scrape().sum("clrtap_dropped_total", **REMOVED) == 0


def test_the_queue_of_a_removed_address_is_counted_as_dropped(machine):
    daemon, _ = reload_with_a_backlog(machine, [UP, DOWN], [UP])
    dropped = daemon.scrape().sum("clrtap_dropped_total", **REMOVED)
    assert dropped > 0
    assert f"dropping {dropped:.0f} points that waited for 127.0.0.1:{DOWN}" in daemon.log()
