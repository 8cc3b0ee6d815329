#!/usr/bin/env bash
# Runs the regression on every mutant, and accounts for those that survive.
# usage: tb/mutate/run.sh CTAS FOLDER RUNS
set -euo pipefail
export LC_ALL=C
ctas=$1 out=$2 runs=$3
here=$(dirname "$0")
least_percent=95

# Runs those seeds on the mutants that are still alive.
regress() {
    local mutants log=$out/runs/verify.log
    echo "Seeds $1 on $(wc -l <"$out/alive.txt") mutants..." >&2
    while read -r mutants; do
        CTAS_NETLIST=$out/mutants.aag CTAS_MUTANTS=$mutants "$ctas" verify --seeds "$1" \
            --dut "$out/../lanes.so" --replays "$out/runs" >"$log" 2>&1 ||
            { echo "The netlist fails with no mutant: see $log" >&2; exit 1; }
        grep '^killed' "$log" >>"$out/killed.txt" || true
    done < <(xargs -r -n 63 <"$out/alive.txt")
    seq "$total" | grep -vxFf <(cut -d ' ' -f 2 "$out/killed.txt") >"$out/alive.txt" || true
}

rm -rf "$out/runs"
mkdir -p "$out/runs"
total=$(wc -l <"$out/mutants.ys")
seq "$total" >"$out/alive.txt"
: >"$out/killed.txt"
# Most die at once, and then the rest fit into fewer words.
for ((first = 1, last = 1; first <= runs; first = last + 1, last *= 4)); do
    regress "$first:$((last < runs ? last : runs))"
done
killed=$((total - $(wc -l <"$out/alive.txt")))

echo "Trying to prove $((total - killed)) survivors equivalent..." >&2
xargs -r -P "$(nproc)" -n 1 "$here/prove.sh" "$out" <"$out/alive.txt" | sort -n >"$out/survivors.txt"

status=0
awk -f "$here/../coverage/waive.awk" "$here/survivors.txt" "$out/survivors.txt" || status=1
equivalent=$(grep -c ' equivalent ' "$out/survivors.txt" || true)
echo "$killed of $total mutants killed ($((killed * 100 / total)).$((killed * 1000 / total % 10))%);" \
    "$equivalent of the $((total - killed)) survivors are proved equivalent."
if ((killed * 100 < total * least_percent)); then
    echo "That is under $least_percent%." >&2
    status=1
fi
exit $status
