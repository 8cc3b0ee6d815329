#!/usr/bin/env bash
# Prints a page with its timing diagrams drawn afresh. A diagram is the fenced block after a line
# `<!-- diagram NAME -->`, and SCENES is what ctas_diagrams.sv printed.
# usage: diagrams.sh SCENES PAGE
set -euo pipefail

awk '
function draw(scene, row, cycle, line, value, before) {
    if (!cycles[scene]) { print "no scene is called " scene >"/dev/stderr"; exit 1 }
    line = sprintf("%-14s", "cycle")
    for (cycle = 0; cycle < cycles[scene]; cycle++) line = line sprintf(" %-3d", cycle)
    show(line)
    for (row = 1; row <= rows[scene]; row++) {
        line = sprintf("%-14s", names[scene, row])
        for (cycle = 0; cycle < cycles[scene]; cycle++) {
            value = values[scene, row, cycle]
            before = cycle ? values[scene, row, cycle - 1] : value
            if (value == "high") line = line (before == value ? "‾" : "/") "‾‾‾"
            else if (value == "low") line = line (before == value ? "_" : "\\") "___"
            else line = line sprintf(" %-3s", value)
        }
        show(line)
    }
}
function show(line) { sub(/ +$/, "", line); print line }

NR == FNR && !/=/ { scene = $0; next }
NR == FNR {
    rows[scene] = NF
    for (row = 1; row <= NF; row++) {
        split($row, pair, "=")
        names[scene, row] = pair[1]
        values[scene, row, cycles[scene] + 0] = pair[2]
    }
    cycles[scene]++
    next
}
/^<!-- diagram / { due = $3 }
/^```/ && due { print; draw(due); due = ""; stale = 1; next }
/^```/ { stale = 0 }
!stale
' "$1" "$2"
