#!/usr/bin/env bash
# Runs the regression on instrumented builds, and holds what it missed against the waivers.
# usage: tb/coverage/run.sh BUILD SEEDS SIZE...
set -euo pipefail
export LC_ALL=C
build=$1 seeds=$2
shift 2
here=$(dirname "$0") out=$build/coverage

export CTAS_COVERAGE=$out/runs
rm -rf "$CTAS_COVERAGE" "$out/annotated"
mkdir -p "$CTAS_COVERAGE"
for size; do
    "$build/ctas" verify --dut "$out/dispatcher_$size.so" --seeds "$seeds" --replays "$out" \
        --cover "$CTAS_COVERAGE/$size.csv" >"$out/$size.log" || { cat "$out/$size.log"; exit 1; }
done

verilator_coverage --write "$out/merged.dat" "$CTAS_COVERAGE"/*.dat
verilator_coverage --annotate "$out/annotated" --annotate-all --annotate-min 1 "$out/merged.dat" \
    >"$out/annotate.log"
awk -v holes="$out/holes.txt" -f "$here/tally.awk" "$CTAS_COVERAGE"/*.csv "$out/merged.dat"
rm "$CTAS_COVERAGE"/*.dat
sort "$out/holes.txt" | awk -v strict=1 -f "$here/waive.awk" "$here/waivers.txt" -
echo "The source with its counts is in $out/annotated."
