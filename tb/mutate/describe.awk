# Prints "from SOURCES to SINKS" for mutant number `mutant`: the ports and flip-flops that its gate
# depends on, and those that depend on it. Each comes with the range of its bits.

function node_of(literal) { return int(literal / 2) }

# Of a literal that depends on mutant_i alone, under mutant number `number`.
function level(number, literal) { return (value[number, node_of(literal)] + literal) % 2 }

function note(list, full,    base, bit) {
    if (full == "") return
    base = full
    bit = match(full, /\[[0-9]+\]$/) ? substr(full, RSTART + 1, RLENGTH - 2) + 0 : -1
    gsub(/\[[0-9]+\]|^i_[a-z]+\./, "", base)
    if (!((list, base) in high)) {
        member[list, ++members[list]] = base
        high[list, base] = low[list, base] = bit
    }
    if (bit > high[list, base]) high[list, base] = bit
    if (bit < low[list, base]) low[list, base] = bit
}

function listing(list,    i, base, text) {
    for (i = 1; i <= members[list] && i <= 5; i++) {
        base = member[list, i]
        text = text " " base
        if (high[list, base] < 0) continue
        text = text "[" high[list, base] (low[list, base] < high[list, base] ? ":" low[list, base] : "") "]"
    }
    return text (members[list] > 5 ? " and " members[list] - 5 " more" : "")
}

END {
    first = inputs + latches
    switches[0] = 1
    for (node in select) {
        switches[node] = 1
        value[mutant, node] = int(mutant / 2 ^ select[node]) % 2
    }
    for (i = 1; i <= gates; i++) {
        a = node_of(left[i]); b = node_of(right[i])
        if (a in switches && b in switches) {
            switches[first + i] = 1
            value[0, first + i] = level(0, left[i]) * level(0, right[i])
            value[mutant, first + i] = level(mutant, left[i]) * level(mutant, right[i])
        } else if ((a in switches && value[0, a] != value[mutant, a]) ||
                   (b in switches && value[0, b] != value[mutant, b])) {
            before[first + i] = after[first + i] = 1
        } else if (a in after || b in after) {
            after[first + i] = 1
        }
    }
    for (i = gates; i >= 1; i--)
        if (first + i in before) before[node_of(left[i])] = before[node_of(right[i])] = 1
    for (i = 1; i <= first; i++) if (i in before && !(i in switches)) note("from", name[i])
    for (i = 1; i <= latches; i++) if (node_of(next_state[i]) in after) note("to", name[inputs + i])
    for (i = 1; i <= outputs; i++) if (node_of(output[i]) in after) note("to", output_name[i])
    print "from" listing("from") " to" listing("to")
}
