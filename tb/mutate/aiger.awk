# Reads the ASCII AIGER netlist of all mutants, for the programs beside it. Nodes are numbered:
# false, the inputs, the latches, the gates. A literal is twice a node, plus one if it is inverted.

NR == 1 { inputs = $3; latches = $4; outputs = $5; gates = $6; next }
NR <= 1 + inputs { next }
(i = NR - 1 - inputs) <= latches { next_state[i] = $2; next }
(i -= latches) <= outputs { output[i] = $1; next }
(i -= outputs) <= gates { left[i] = $2; right[i] = $3; next }
/^i[0-9]+ mutant_i\[/ { select[substr($1, 2) + 1] = substr($2, 10) + 0 }
/^i[0-9]+ reset_i$/ { reset = substr($1, 2) + 1 }
/^[il][0-9]+ / { name[substr($1, 2) + 1 + (/^l/ ? inputs : 0)] = $2 }
/^o[0-9]+ / { output_name[substr($1, 2) + 1] = $2 }
