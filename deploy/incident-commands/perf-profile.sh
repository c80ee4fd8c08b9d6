#!/bin/sh
# An incident command: samples the app's stacks, and leaves perf.data and profile.txt in the folder.
# Usage: perf-profile.sh [SECONDS]. docs/incidents.md says which rights and app settings it needs.
set -eu
: "${CLRTAP_PID:?the process is not running on this host}"
cd "$CLRTAP_FOLDER"

# cpu-clock also works in virtual machines, which often have no hardware counters.
perf record --event cpu-clock --freq 99 -g --no-buildid-cache --pid "$CLRTAP_PID" \
  --output perf.data -- sleep "${1:-10}"

# Now, while the runtime's map of method names, /tmp/perf-PID.map, is still there. That file is the
# app's user's, and perf needs --force to trust it.
perf report --input perf.data --force --stdio --percent-limit 0.5 >profile.txt
