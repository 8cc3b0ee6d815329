#!/usr/bin/env bash
# Asks ABC to prove that no inputs can tell a mutant from the design. Prints its number,
# "equivalent" or "unproved", and what and where it is.
# usage: tb/mutate/prove.sh FOLDER NUMBER
set -euo pipefail
out=$1 number=$2
here=$(dirname "$0") stem=$out/runs/$number
trap 'rm -f "$stem.blif"' EXIT

# usage: proves REACHABLE ABC_COMMANDS WHAT_ABC_THEN_SAYS
# The limit is in CPU seconds, so that a busy machine reaches the same verdicts.
proves() {
    awk -v mutant="$number" -v reachable="$1" -f "$here/aiger.awk" -f "$here/miter.awk" \
        "$out/mutants.aag" >"$stem.blif"
    (
        ulimit -c 0 -t "${PROOF_SECONDS:-3}"
        "${YOSYS:-yosys}-abc" -c "read $stem.blif; strash; $2" || true
    ) >"$stem.log" 2>&1
    grep -q "$3" "$stem.log"
}

verdict=unproved
if proves 0 iprove '^UNSATISFIABLE' || proves 1 'scleanup; pdr' '^Property proved'; then
    verdict=equivalent
fi
# A mutant on a flip-flop's output takes its name away, but Yosys's command has it.
what=$(sed -n "${number}{s/^mutate -mode \([^ ]*\).* -wire \([^ ]*\) -wirebit \([0-9]*\).*/\1 at \2[\3]/;
    s/^mutate -mode \([^ ]*\).*/\1/;p}" "$out/mutants.ys")
echo "$number $verdict $what" \
    "$(awk -v mutant="$number" -f "$here/aiger.awk" -f "$here/describe.awk" "$out/mutants.aag")"
