"""The peers that tests/bench/run.sh builds."""

from harness.machine import DOTNET, MOUNTS

PEERS = MOUNTS / "build/peers"
SERVICE = [DOTNET, PEERS / "Service/Service.dll"]
TRACE_EVENT_READER = [DOTNET, PEERS / "TraceEventReader/TraceEventReader.dll"]


def counters_command(pid, output):
    tool = next(PEERS.glob("counters/.store/**/dotnet-counters.dll"))
    return [DOTNET, "--roll-forward", "Major", tool, "collect", "-p", pid, "-o", output]
