#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to pytest, and leave out the
# unit tests: tests/run.sh -k restart
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/setup.sh
umask 022 # The tests run apps as other users.

install_packages deploy/packages.txt tests/packages/*.txt
need_dotnet_sdk
strict=${CI:-OFF} # Only in CI: a newer compiler's warnings must not stop anyone else.
build_cpp build -DCLRTAP_WERROR="$strict" -DCLRTAP_TOOLS=ON
build_dotnet tests/workload build/workload

if (($# == 0)); then
  build_cpp build/sanitized -DCLRTAP_WERROR="$strict" -DCLRTAP_UNIT_TESTS=ON -DCLRTAP_SANITIZE=ON \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON
  build/sanitized/bin/unit_tests
fi
tests/isolated.sh -m pytest --numprocesses=3 "$@"
