#!/usr/bin/env bash
# Runs the README's two commands from a fresh clone, in a minimal Debian that has no .NET.
# Further arguments go to tests/run.sh, and leave out the quickstart:
#   tests/roots/bare.sh trixie
#   tests/roots/bare.sh sid tests/system/test_exact_counts.py
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/roots/root.sh
(($# > 0)) || fail "usage: $0 SUITE [PYTEST_ARGUMENT]..."

fresh_root "$1"
shift
git clone --quiet --no-hardlinks . "$root/srv/clrtap"
# Debian has no .NET, so deploy/setup.sh needs micromamba, which only some releases have.
if ! in_root sh -c 'apt-get update -qq && apt-get install -qq micromamba' >/dev/null 2>&1; then
  cp "$(command -v micromamba)" "$root/usr/local/bin" || fail "this needs micromamba on PATH"
fi

# The tests make namespaces and mounts of their own, and one runs perf.
in_clone() {
  in_root --capability=all --system-call-filter=perf_event_open --chdir=/srv/clrtap \
    --setenv=CONDA_SSL_VERIFY=/etc/ssl/certs/ca-certificates.crt \
    --setenv=NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt "$@"
}
(($# > 0)) || in_clone deploy/quickstart.sh --seconds 5
in_clone tests/run.sh "$@"
