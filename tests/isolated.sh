#!/usr/bin/env bash
# Runs Debian's Python, with the test harness on its path, as root in a pid namespace of its own:
# whatever a test leaves behind ends with it. Example: tests/isolated.sh -m pytest tests/system
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/setup.sh
[[ ! -x build/dotnet-sdk/lib/dotnet/dotnet ]] || PATH=$PWD/build/dotnet-sdk/lib/dotnet:$PATH

mapfile -t settings < <(env | grep -E '^(CLRTAP_|CI=)')
# The shell stays as pid 1, to reap orphans.
as_root env PATH="$PATH:/usr/sbin:/sbin" PYTHONPATH=tests/system PYTHONDONTWRITEBYTECODE=1 \
  "${settings[@]}" unshare --pid --fork --kill-child --mount-proc \
  bash -c '/usr/bin/python3 "$@"; exit $?' - "$@"
