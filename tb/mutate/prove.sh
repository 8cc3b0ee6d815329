#!/usr/bin/env bash
# Asks ABC whether any inputs can tell a mutant from the design. Prints "NUMBER equivalent",
# "NUMBER different" or "NUMBER undecided".
# usage: tb/mutate/prove.sh FOLDER NUMBER
set -euo pipefail
out=$1 number=$2
stem=$out/runs/$number
trap 'rm -f "$stem.blif"' EXIT

# The limit is in CPU seconds, so that a busy machine reaches the same verdicts.
solve() {
    awk -v mutant="$number" -v steps="$1" -f "$(dirname "$0")/miter.awk" "$out/mutants.aag" >"$stem.blif"
    (
        ulimit -c 0 -t "${PROOF_SECONDS:-20}"
        "${YOSYS:-yosys}-abc" -c "read $stem.blif; strash; $2" || true
    ) >"$stem.log" 2>&1
}

solve 1 iprove
if grep -q '^UNSATISFIABLE' "$stem.log"; then
    echo "$number equivalent"
    exit
fi
solve any 'scleanup; &get; &lcorr; &put; pdr'
if grep -q 'Property proved' "$stem.log"; then
    echo "$number equivalent"
elif grep -q 'was asserted in frame' "$stem.log"; then
    echo "$number different"
else
    echo "$number undecided"
fi
