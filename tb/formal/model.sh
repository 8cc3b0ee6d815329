#!/usr/bin/env bash
# Joins FOLDER/step.il and its harness into FOLDER/model.btor, whose outputs are the claims.
# usage: tb/formal/model.sh MODULE FOLDER -set PARAMETER VALUE...
set -euo pipefail
here=$(dirname "$0")
module=$1 out=$2
shift 2
top=formal_$module yosys=${YOSYS:-yosys}
sources=(rtl/ctas_pkg.sv "$here/$module.sv" "$here/resource.sv")

# Yosys has no hierarchical references, so the harness's probes are joined once all is flat.
probes=$(awk -v parameters="$*" '
    BEGIN { for (i = split(parameters, word); i > 0; i -= 3) size[word[i - 1]] = word[i] }
    /^#/ { next }
    {
        wires = NF == 2 ? "dut." $2 : ""
        entries = NF == 2 ? 0 : size[$3] * (NF > 3 ? size[$4] : 1)
        for (i = 0; i < entries; i++) wires = "dut." $2 "[" i "]" (i ? "," : "") wires
        print "connect -nomap -nounset -set " $1 " " wires
    }' "$here/$module.probes")

# Whatever is undefined becomes a free input.
"$yosys" -q -w 'Replacing memory' -e . -p "
    read_rtlil $out/step.il
    read_verilog -defer -sv -mem2reg -noautowire -Irtl -I$out ${sources[*]}
    chparam $* \$abstract\\$top; hierarchy -check -top $top; rename -top $top
    proc -norom; flatten
    $probes
    delete -output o:*; expose w:[phcs]_*; opt_clean; opt_expr -keepdc; opt_clean
    setundef -undriven -anyseq; write_btor -x $out/model.btor"
