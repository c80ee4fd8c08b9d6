#!/usr/bin/env bash
# Installs what is missing, builds clrtap, runs it with a sample app, and shows the numbers move.
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/setup.sh

seconds=0
if (($# > 0)); then
  [[ $# == 2 && $1 == --seconds && $2 =~ ^[1-9][0-9]*$ ]] || fail "usage: $0 [--seconds N]"
  seconds=$2
fi

install_packages deploy/packages.txt
need_dotnet_sdk
echo "Building; the first time takes a few minutes."
build_cpp build
build_dotnet deploy/sample build/sample

url=http://127.0.0.1:10464
fetch() { curl --silent --fail --noproxy '*' "$url$1"; }
! fetch /-/healthy >/dev/null || fail "a clrtap is already running at $url"

daemon='' app=''
finish() {
  [[ -z $app ]] || kill "$app" 2>/dev/null || true
  [[ -z $daemon ]] || kill -INT "$daemon" 2>/dev/null || true
  wait
}
trap finish EXIT
trap 'exit 0' INT TERM

build/bin/clrtap run &
daemon=$!
for ((attempt = 0; attempt < 200; attempt++)); do
  if fetch /-/ready >/dev/null || ! kill -0 "$daemon" 2>/dev/null; then break; fi
  sleep 0.1
done
fetch /-/ready >/dev/null || fail "clrtap did not become ready; its log is above"
build/bin/clrtap exec --diagnostics -- dotnet build/sample/Sample.dll &
app=$!

printf '\nOpen %s/ or scrape %s/metrics. Ctrl-C stops.\n\n' "$url" "$url"
printf '%8s %8s %8s %14s %10s %11s\n' gen0 gen1 gen2 'allocated MB' 'paused ms' exceptions
for ((shown = 0; seconds == 0 || shown < seconds; shown++)); do
  sleep 1
  kill -0 "$app" 2>/dev/null || fail "the sample app has ended"
  fetch /metrics | awk -v process="pid=\"$app\"" '
    !index($0, process) { next }
    { seen = 1 }
    /^dotnet_gc_collections_total/ { match($0, /"gen[0-2]/); gcs[substr($0, RSTART + 4, 1)] = $NF }
    /^dotnet_gc_heap_total_allocated_bytes_total/ { bytes += $NF }
    /^dotnet_gc_pause_time_seconds_total/ { paused = $NF }
    /^dotnet_exceptions_total/ { exceptions = $NF }
    END {
      if (seen) printf "%8d %8d %8d %14.1f %10.1f %11d\n", gcs[0], gcs[1], gcs[2], bytes / 1e6, paused * 1e3, exceptions
      else print "no events from the sample app yet"
    }'
done
