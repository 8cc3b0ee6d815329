#!/usr/bin/env bash
# Copies rtl/ into FOLDER with all of a table's faults in it, so that one model serves for all.
# The input `planted_i` chooses a fault by its row, from 1.
# usage: tb/formal/plant.sh TABLE FOLDER
set -euo pipefail
table=$1 out=$2
rm -rf "$out" && mkdir -p "$out" && cp rtl/* "$out"

row=0
while read -r claim _ module edit; do
    row=$((row + 1)) file=$out/ctas_$module.sv
    IFS=@ read -r context right wrong <<<"$edit"
    text=$(<"$file")
    if [[ $text != *"$context$right"* ]]; then
        echo "$table: the fault for $claim needs \"$context$right\" in rtl/ctas_$module.sv" >&2
        exit 2
    fi
    [[ $text == *planted_i* ]] || text=${text/$'\n) ('/$'\n) ( input logic [7:0] planted_i,'}
    echo "${text/"$context$right"/"$context(planted_i == $row ? ($wrong) : ($right))"}" >"$file"
done < <(grep -v '^#' "$table")
