# Turns the AIGER netlist of all mutants into a BLIF circuit with one output, which is high when
# mutant number `mutant` differs from the design.
#
# With steps=1, both start each cycle in the same state, any state at all, and their outputs and
# next states are compared. Otherwise they start from any one state with a reset, and only the
# outputs after it are compared.

function wire(side, literal) {
    literal = int(literal / 2)
    return literal <= inputs && !(literal in select) ? "n" literal : side literal
}

# `names` of the AND of two literals, and of a difference between the two sides.
function gate(side, result, a, b) {
    printf ".names %s %s %s\n%d%d 1\n", wire(side, a), wire(side, b), result, 1 - a % 2, 1 - b % 2
}

function compare(literal) {
    printf ".names %s %s d%d d%d\n10- 1\n01- 1\n--1 1\n", wire("a", literal), wire("b", literal),
        differences, differences + 1
    differences++
}

function write_side(side, number,    i, node) {
    for (node in select) printf ".names %s%d\n%s", side, node, int(number / 2 ^ select[node]) % 2 ? "1\n" : ""
    for (i = 1; i <= gates; i++) gate(side, side (inputs + latches + i), left[i], right[i])
    for (i = 1; i <= latches; i++) {
        node = inputs + i
        if (steps == 1) {
            printf ".names start%d %s%d\n1 1\n", i, side, node
            continue
        }
        gate(side, side "next" i, next_state[i], 1)
        printf ".latch %snext%d %sheld%d 0\n", side, i, side, i
        printf ".names running start%d %sheld%d %s%d\n01- 1\n1-1 1\n", i, side, i, side, node
    }
}

NR == 1 { inputs = $3; latches = $4; outputs = $5; gates = $6; next }
NR <= 1 + inputs { next }
(i = NR - 1 - inputs) <= latches { next_state[i] = $2; next }
(i -= latches) <= outputs { output[i] = $1; next }
(i -= outputs) <= gates { left[i] = $2; right[i] = $3; next }
/^i[0-9]+ mutant_i\[/ { select[substr($1, 2) + 1] = substr($2, 10) + 0 }
/^i[0-9]+ reset_i$/ { reset = substr($1, 2) + 1 }

END {
    printf ".model miter\n.inputs any_reset"
    for (i = 1; i <= inputs; i++) if (i != reset) printf " n%d", i
    for (i = 1; i <= latches; i++) printf " start%d", i
    print "\n.outputs differ\n.names n0\n.names d0\n.names one\n1"
    print steps == 1 ? ".names running\n1" : ".latch one running 0"
    printf ".names running any_reset n%d\n0- 1\n-1 1\n", reset
    write_side("a", 0)
    write_side("b", mutant)
    for (i = 1; i <= outputs; i++) compare(output[i])
    for (i = 1; steps == 1 && i <= latches; i++) compare(next_state[i])
    printf ".names running d%d differ\n11 1\n.end\n", differences
}
