#!/usr/bin/env bash
# Finds a run from reset for each row of a table, and prints a line for it.
# A cover must be reached. A property must be broken by its fault, in a model from plant.sh.
# usage: tb/formal/reach.sh TABLE FOLDER
set -euo pipefail
table=$1 out=$2 expect=--sat
# shellcheck source=tb/formal/solve.sh
source "$(dirname "$0")/solve.sh"

row=0 failed=0
while read -r claim last _; do
    row=$((row + 1)) seconds=0 inputs=()
    for ((cycle = 0; cycle <= last; cycle++)); do
        inputs+=("$cycle=reset_i:$((cycle == 0))" "$cycle=planted_i:$row")
    done
    if [[ $claim == p_* ]]; then
        goals=("$last!$claim") success="broken by its fault"
    else
        read -r _ width < <(outputs "^$claim$")
        mapfile -t goals < <(seq -f "$last:$claim:%g" 0 $((width - 1)))
        success=reached
    fi
    for goal in "${goals[@]}"; do
        solve "$claim" "${inputs[@]}" "$goal"
        [[ $verdict == possible ]] || break
    done
    case $verdict in
    possible) echo "$claim $seconds $success in cycle $last" ;;
    impossible) echo "$claim $seconds FAILED: not $success in cycle $last" && failed=1 ;;
    *) echo "$claim $seconds $verdict" && failed=1 ;;
    esac
done < <(rows "$table")

kind=c
[[ $table != *.faults ]] || kind=p
while read -r claim _; do
    grep -q "^$claim " "$table" || { echo "$table: $claim has no row" >&2 && exit 2; }
done < <(outputs "^${kind}_")
exit "$failed"
