#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to pytest, and leave out the
# unit tests and the second run on .NET 11: tests/run.sh -k restart
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/setup.sh
umask 022 # The tests run apps as other users.

install_packages deploy/packages.txt tests/packages/*.txt
need_dotnet_sdk
strict=${CI:-OFF} # Only in CI: a newer compiler's warnings must not stop anyone else.
build_cpp build -DCLRTAP_WERROR="$strict" -DCLRTAP_TOOLS=ON
build_dotnet tests/workload build/workload
build_dotnet deploy/sample build/sample
nuget_install build/runtimes/11.0.0/dotnet 11.0.0

if (($# == 0)); then
  build_cpp build/sanitized -DCLRTAP_WERROR="$strict" -DCLRTAP_UNIT_TESTS=ON -DCLRTAP_SANITIZE=ON \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON
  build/sanitized/bin/unit_tests
fi
tests/isolated.sh -m pytest --numprocesses=3 "$@"
if (($# == 0)); then
  tests/all-runtimes.sh 11.0.0 -- -m pytest --numprocesses=3 -m every_runtime \
    tests/system/test_exact_counts.py tests/system/test_bridge*.py
fi
