#!/usr/bin/env bash
# Installs and builds clrtap and its peers, and runs the benchmarks. See --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
source deploy/setup.sh
umask 022

install_packages deploy/packages.txt tests/packages/core.txt <(echo wrk)
need_dotnet_sdk
{
  build_cpp build -DCLRTAP_TOOLS=ON
  build_dotnet tests/workload build/workload

  # Outside the tree, whose NuGet.config has no package source.
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cp -r tests/bench/peers/. "$scratch"
  peers=$PWD/build/peers
  for project in "$scratch"/*/; do
    build_dotnet "$project" "$peers/$(basename "$project")"
  done
  [[ -d $peers/counters ]] || (cd "$scratch" && dotnet tool install dotnet-counters --tool-path "$peers/counters")
} >&2

tests/isolated.sh tests/bench/main.py "$@"
