#!/usr/bin/env bash
# Elaborates a design into its step function: FOLDER/step.il, and its size in FOLDER/state.svh.
# usage: tb/formal/step.sh MODULE RTL_FOLDER FOLDER -set PARAMETER VALUE...
set -euo pipefail
top=ctas_$1 rtl=$2 out=$3
shift 3
mkdir -p "$out"

sources=("$rtl/ctas_pkg.sv")
for source in "$rtl"/*.sv; do [[ $source == */ctas_pkg.sv ]] || sources+=("$source"); done

"${YOSYS:-yosys}" -q -w 'Replacing memory' -e . -p "
    read_verilog -defer -sv -noautowire -I$rtl ${sources[*]}
    chparam $* \$abstract\\$top; hierarchy -check -top $top; rename -top $top
    proc -norom; add -global_input planted_i 8; flatten
    opt_expr -mux_undef; opt_merge; opt_clean; opt_reduce; opt_clean
    check -assert; memory_collect; memory_map
    opt_expr -mux_undef; opt_merge; wreduce t:\$dff %n; opt_clean
    write_rtlil $out/design.il"

awk -v excused='fault_o|quiet_o' -v header="$out/state.svh" -f "$(dirname "$0")/step.awk" \
    "$out/design.il" "$out/design.il" >"$out/step.il"
