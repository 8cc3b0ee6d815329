#!/usr/bin/env bash
# Runs a GoogleTest program on every core, and adds up the results. usage: shards.sh PROGRAM OPTION...
set -euo pipefail
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
shards=$(nproc)

pids=()
for ((i = 0; i < shards; i++)); do
    GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX=$i "$@" >"$logs/$i" 2>&1 &
    pids+=($!)
done
status=0
for pid in "${pids[@]}"; do wait "$pid" || status=1; done

cat "$logs"/*
awk '/^\[  PASSED  \]/ { passed += $4 }
     /^\[  SKIPPED \] [0-9]/ { skipped += $4 }
     /^\[  FAILED  \] .* ms\)$/ { failed++ }
     END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }' "$logs"/*
((status == 0)) || echo "The tests failed, or their program crashed." >&2
exit "$status"
