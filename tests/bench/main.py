"""Runs the benchmarks named on the command line, or all, and prints a Markdown table."""

import argparse
import importlib

BENCHMARKS = [
    "live_cpu",
    "eventpipe_ingest",
    "recordings",
    "app_overhead",
    "outages",
    "web_service",
    "footprint",
    "delivery",
    "many_processes",
    "many_hosts",
    "start_up",
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
parser.add_argument("--rounds", type=int, default=5)
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(BENCHMARKS):
    parser.error(f"there is no benchmark {', '.join(unknown)}")

print("| Measure | clrtap: median (range) | Peer | Peer over clrtap |\n|---|---|---|---|")
for name in arguments.names or BENCHMARKS:
    importlib.import_module(name).measure(arguments.rounds)
