#!/usr/bin/env bash
# The tour that `make demo` gives. usage: demo.sh PATH/TO/ctas, from the root of the checkout
set -euo pipefail
ctas=$1
examples=docs/examples

show() {
    printf '\n$ ctas %s\n' "$*"
    "$ctas" "$@"
}

makespan() {
    "$ctas" run --json "$@" | sed -n 's/^ "makespan_us": \(.*\),$/\1/p'
}

# usage: against WORKLOAD OPTION...
against() {
    local workload=$1 off on
    shift
    off=$(makespan "$examples/$workload" --backend lockstep)
    on=$(makespan "$examples/$workload" --backend lockstep "$@")
    awk -v w="$workload" -v o="$*" -v off="$off" -v on="$on" \
        'BEGIN { printf "%-12s %-47s %9.1f %9.1f %7.2fx\n", w, o, off, on, off / on }'
}

echo "== 1. A PyTorch trace of ResNet-18, through the C model and the RTL in lockstep"
show run $examples/resnet18.json.gz --backend lockstep

printf '\n== 2. Each mechanism against its baseline (simulated H100, in lockstep)\n\n'
printf '%-12s %-47s %9s %9s %8s\n' "workload" "ctas run $examples/WORKLOAD ..." "off, us" "on, us" speed-up
against uneven.json --set credits=on
against stream.json --set credits=on
against thrash.json --set throttle=contention
against thrash.json --set throttle=static --set throttle.limit=3
against stream.json --set throttle=contention
against pair.json --set slices=on

printf '\n== 3. The model against a recording from a real H100\n'
show compare $examples/h100_streams.json $examples/h100_streams.csv.gz
