#!/usr/bin/env bash
# Runs libFuzzer targets under ASan and UBSan, side by side, and stops at a finding.
# Usage: tests/fuzz/run.sh [SECONDS [TARGET]...]. The default is ten minutes for each target.
set -euo pipefail
cd "$(dirname "$0")/../.."
source deploy/setup.sh

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]} > 0)) || mapfile -t targets < <(basename -s .cpp tests/fuzz/*.cpp)

install_packages deploy/packages.txt <(printf '%s\n' clang-19 libclang-rt-19-dev)
build_cpp build -DCLRTAP_TOOLS=ON
build_cpp build/fuzz -DCMAKE_CXX_COMPILER=clang++-19 -DCLRTAP_FUZZ=ON -DCLRTAP_SANITIZE=ON \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_CXX_FLAGS='-O1 -gline-tables-only -fsanitize=fuzzer-no-link'
build/bin/write_fuzz_seeds build/fuzz/corpus

declare -A running
for target in "${targets[@]}"; do
  mkdir -p "build/fuzz/corpus/$target"
  "build/fuzz/bin/fuzz_$target" -max_total_time="$seconds" -timeout=30 -rss_limit_mb=1500 \
    -artifact_prefix="build/fuzz/$target-" "build/fuzz/corpus/$target" 2>"build/fuzz/$target.log" &
  running[$target]=$!
done
status=0
for target in "${targets[@]}"; do
  wait "${running[$target]}" || status=1
  echo "$target: $(tail -n 1 "build/fuzz/$target.log")"
done
exit $status
