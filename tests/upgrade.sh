#!/usr/bin/env bash
# Builds release 0.1.0 from the repository's history, and tests the upgrade from it to the build
# that tests/run.sh has made. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/setup.sh
umask 022

release=build/release-0.1.0
if [[ ! -x $release/build/bin/clrtap ]]; then
  mkdir -p $release
  git archive d1eca5b | tar -x -C $release
  build_cpp $release/build -S $release -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON
fi
tests/isolated.sh -m pytest tests/system/upgrade.py "$@"
