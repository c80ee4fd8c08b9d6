#!/usr/bin/env bash
# Runs the tests of exact counts and of the bridge on each supported runtime, from conda-forge or
# NuGet. Run tests/run.sh first. Arguments choose other versions, and after "--" another script:
#   tests/all-runtimes.sh 6.0.36 8.0.15 -- tests/bench/thread_churn.py
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/setup.sh
umask 022
need_dotnet_sdk

versions=()
while (($# > 0)) && [[ $1 != -- ]]; do
  versions+=("$1")
  shift
done
(($# == 0)) || shift
((${#versions[@]} > 0)) || versions=(3.1.32 6.0.36 8.0.15 9.0.4 10.0.12 11.0.0)
(($# > 0)) || set -- -m pytest --numprocesses=2 -m every_runtime

for version in "${versions[@]}"; do
  echo "== .NET $version"
  folder=$PWD/build/runtimes/$version
  if ((${version%%.*} >= 11)); then # conda-forge has none of these.
    root=$folder/dotnet
    nuget_install "$root" "$version"
  else
    root=$folder/conda/lib/dotnet
    conda_install "$folder/conda" "dotnet-runtime=$version"
  fi
  build_dotnet tests/workload "$folder/workload" -p:RuntimeMajor="${version%%.*}" \
    -p:RuntimeFolder="$root/shared/Microsoft.NETCore.App/$version"
  cat >"$folder/workload/Workload.runtimeconfig.json" <<JSON
{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "$version"},
                    "configProperties": {"System.Globalization.Invariant": true}}}
JSON
  CLRTAP_TEST_DOTNET_ROOT=$root CLRTAP_TEST_WORKLOAD=$folder/workload \
    CLRTAP_TEST_RUNTIME=$version tests/isolated.sh "$@"
done
