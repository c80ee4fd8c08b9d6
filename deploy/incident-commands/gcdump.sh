#!/bin/sh
# An incident command: leaves a snapshot of the managed heap, heap.gcdump, in the folder.
# It stops the app for a full collection, which takes seconds on a large heap.
# Usage: gcdump.sh [PATH_OF_DOTNET_GCDUMP]. docs/incidents.md says which rights it needs.
set -eu
: "${CLRTAP_PID:?the process is not running on this host}"
cd "$CLRTAP_FOLDER"

# The tool is a .NET app too, and must not be traced, or wait for a diagnostics port.
unset DOTNET_EnableEventLog COMPlus_EnableEventLog DOTNET_DiagnosticPorts
"${1:-dotnet-gcdump}" collect --process-id "$CLRTAP_PID" --output heap.gcdump
test -s heap.gcdump
