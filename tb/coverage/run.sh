#!/usr/bin/env bash
# Runs the regression on instrumented builds, and holds what it missed against the waivers.
# usage: tb/coverage/run.sh BUILD SEEDS SIZE...
set -euo pipefail
export LC_ALL=C
build=$1 seeds=$2
shift 2
here=$(dirname "$0") out=$build/coverage

quietly() {
    "$@" >"$out/latest.log" 2>&1 || { cat "$out/latest.log" >&2; exit 1; }
}

export CTAS_COVERAGE=$out/runs
rm -rf "$CTAS_COVERAGE" "$out/annotated"
mkdir -p "$CTAS_COVERAGE"
for size; do
    quietly "$build/ctas" verify --dut "$out/dispatcher_$size.so" --seeds "$seeds" --replays "$out" \
        --cover "$CTAS_COVERAGE/$size.csv"
done
quietly "$out/monitor" --gtest_filter=Lockstep.MonitorsAgree
quietly "$out/chip/bench" "$out/chip.dat"
grep -aE '^#|rtl/ctas_(apb|retire_arbiter)' "$out/chip.dat" >"$CTAS_COVERAGE/chip.dat"

verilator_coverage --write "$out/merged.dat" "$CTAS_COVERAGE"/*.dat
quietly verilator_coverage --annotate "$out/annotated" --annotate-all --annotate-min 1 "$out/merged.dat"
awk -v holes="$out/holes.txt" -f "$here/tally.awk" "$CTAS_COVERAGE"/*.csv "$out/merged.dat"
rm "$CTAS_COVERAGE"/*.dat
sort "$out/holes.txt" | awk -v strict=1 -f "$here/waive.awk" "$here/waivers.txt" -
echo "The source with its counts is in $out/annotated."
