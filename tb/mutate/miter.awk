# Turns the AIGER netlist of all mutants into a BLIF circuit with one output. It is high when the
# design and mutant number `mutant`, given the same state and inputs, differ in an output or in the
# next state. If it never is, then by induction no inputs tell them apart.
#
# With reachable=0 the state is any at all. With reachable=1 it is one that the design can reach
# after a reset from any state.

# The sides share inputs and latches, but for the number of the mutant.
function wire(side, literal) {
    literal = int(literal / 2)
    return literal <= inputs + latches && !(literal in select) ? "n" literal : side literal
}

function gate(side, result, a, b) {
    printf ".names %s %s %s\n%d%d 1\n", wire(side, a), wire(side, b), result, 1 - a % 2, 1 - b % 2
}

function write_side(side, number,    i, node) {
    for (node in select)
        printf ".names %s%d\n%s", side, node, int(number / 2 ^ select[node]) % 2 ? "1\n" : ""
    for (i = 1; i <= gates; i++) gate(side, side (inputs + latches + i), left[i], right[i])
}

function write_latch(i) {
    gate("a", "next" i, next_state[i], 1)
    printf ".latch next%d held%d 0\n", i, i
    printf ".names running start%d held%d n%d\n01- 1\n1-1 1\n", i, i, inputs + i
}

function compare(literal) {
    if (wire("a", literal) == wire("b", literal)) return
    printf ".names %s %s d%d d%d\n10- 1\n01- 1\n--1 1\n", wire("a", literal), wire("b", literal),
        differences, differences + 1
    differences++
}

END {
    printf ".model miter\n.inputs any_reset"
    for (i = 1; i <= inputs; i++) if (i != reset) printf " n%d", i
    for (i = 1; i <= latches; i++) printf reachable ? " start%d" : " n%d", reachable ? i : inputs + i
    print "\n.outputs differ\n.names n0\n.names d0\n.names one\n1"
    print reachable ? ".latch one running 0" : ".names running\n1"
    printf ".names running any_reset n%d\n0- 1\n-1 1\n", reset
    write_side("a", 0)
    write_side("b", mutant)
    for (i = 1; reachable && i <= latches; i++) write_latch(i)
    for (i = 1; i <= outputs; i++) compare(output[i])
    for (i = 1; i <= latches; i++) compare(next_state[i])
    printf ".names running d%d differ\n11 1\n.end\n", differences
}
