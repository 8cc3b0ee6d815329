#!/usr/bin/env bash
# Scores `ctas run A B` against the pairs that docs/examples/record_models.py measured.
# usage: applications.sh CTAS FOLDER... [-- OPTIONS FOR CTAS RUN], from the root of the checkout
set -euo pipefail
export LC_ALL=C

ctas=$1
shift
folders=()
while (($#)) && [[ $1 != -- ]]; do
    folders+=("$1")
    shift
done
options=("${@:2}")

# Each row of pairs.csv, after the predicted ratio and the two predicted slowdowns.
predict() {
    local a b times predicted
    tail -n +2 "$1/pairs.csv" | while IFS=, read -r a b times; do
        predicted=$("$ctas" run "$1/$a.json.gz" "$1/$b.json.gz" --json "${options[@]}" 2>"$notes") ||
            { cat "$notes" >&2 && exit 1; }
        awk -F '[:,]' -v row="$a,$b,$times" '
            /"slowdown"/ { slowdowns = slowdowns "," $2 + 0 }
            /"time_ratio"/ { ratio = $2 + 0 }
            END { print ratio slowdowns "," row }' <<<"$predicted"
    done
}

score() {
    awk -F , -v folder="$1" '
        function off(predicted, measured) {
            return 100 * (predicted > measured ? predicted - measured : measured - predicted) / measured
        }
        function constant_error(set, factor,    i, sum) {
            for (i = 1; i <= pairs[set]; i++) sum += off(factor, ratios[set, i])
            return sum / pairs[set]
        }
        function add(set,    measured, error) {
            measured = ratios[set, ++pairs[set]] = $8 / ($6 + $7)
            errors[set] += error = off($1, measured)
            if (error >= worst[set]) { worst[set] = error; worst_pair[set] = $4 " + " $5 }
            if (NF >= 10) slowdowns[set] += (off($2, $9 / $6) + off($3, $10 / $7)) / 2
        }
        # A mean of absolute errors is least at one of the measured values.
        function report(set,    i, error, best) {
            if (!pairs[set]) return
            for (i = 1; i <= pairs[set]; i++) {
                error = constant_error(set, ratios[set, i])
                if (i == 1 || error < best) best = error
            }
            printf "| %s | %s | %d | %.2f | %.1f | %.1f | %s | %.1f, %s |\n", folder, set, pairs[set],
                errors[set] / pairs[set], constant_error(set, 1), best,
                set in slowdowns ? sprintf("%.1f", slowdowns[set] / pairs[set]) : "",
                worst[set], worst_pair[set]
        }
        NR == FNR { fitted[$1]; next }
        { seen = ($4 in fitted) + ($5 in fitted) }
        { add(seen == 2 ? "development" : seen == 1 ? "blind, one new" : "blind, both new") }
        END {
            report("blind, both new")
            report("blind, one new")
            report("development")
        }' docs/results/fitted_models.txt -
}

notes=$(mktemp)
trap 'rm -f "$notes"' EXIT
echo "Mean error in percent, simulated against measured"
echo "| recordings | pairs | count | ctas | plain sum | best factor | slowdowns | worst |"
echo "|---|---|---|---|---|---|---|---|"
for folder in "${folders[@]}"; do
    predict "$folder" | score "${folder#docs/results/}"
done
