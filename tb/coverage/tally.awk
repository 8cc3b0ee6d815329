# Sums the bins of `ctas verify --cover` and Verilator's points over all builds and instances.
# Prints the totals, and writes a line for each hole to the file `holes`. A hole is named by its
# source text and not by its line number, so that a waiver survives edits elsewhere.

function add(kind, name, count) {
    if (!((kind, name) in hits)) points[kind]++
    hits[kind, name] += count
}

function source(file, number,    line, n) {
    if (!(file in loaded))
        for (loaded[file] = 1; (getline line <file) > 0;) text[file, ++n] = line
    line = text[file, number]
    gsub(/^ +| *(\/\/.*)?$/, "", line)
    return line
}

FILENAME ~ /\.csv$/ && FNR > 1 {
    split($0, field, ",")
    add("functional", field[1] " " field[2], field[3])
}

# C '^Akey^Bvalue^Akey^Bvalue...' count
FILENAME ~ /\.dat$/ && /^C / {
    split("", key)
    for (i = split(substr($0, 4, length($0) - length($NF) - 5), field, "\001"); i > 1; i--) {
        split(field[i], pair, "\002")
        key[pair[1]] = pair[2]
    }
    if (key["page"] ~ /^v_user/)
        add("functional", "inside " key["o"], $NF)
    else if (key["f"] !~ /^rtl\//)
        next
    else if (key["page"] ~ /^v_toggle/)
        add("toggle", key["f"] " " key["o"], $NF)
    else
        add("line", key["f"] " " key["l"] " " key["n"] " " key["o"], $NF)
}

function missed(name, bit) {
    return ("toggle", name "[" bit "]") in hits && hits["toggle", name "[" bit "]"] == 0
}

# Neighbouring bits make one hole, which is written when its highest comes up.
function write_toggle(name,    high, low) {
    if (match(name, /\[[0-9]+\]$/)) {
        high = low = substr(name, RSTART + 1, RLENGTH - 2) + 0
        name = substr(name, 1, RSTART - 1)
        if (missed(name, high + 1)) return
        while (missed(name, low - 1)) low--
        name = name "[" high (low < high ? ":" low : "") "]"
    }
    print "toggle " name >holes
}

END {
    printf "" >holes
    for (point in hits) {
        split(point, part, SUBSEP)
        split(part[2], word, " ")
        if (hits[point] > 0) hit[part[1]]++
        else if (part[1] == "toggle") write_toggle(part[2])
        else if (part[1] == "line") print "line " word[1] " (" word[4] ") " source(word[1], word[2]) >holes
        else print "functional " part[2] >holes
    }
    split("functional line toggle", kinds, " ")
    for (i = 1; i <= 3; i++) {
        if (points[kinds[i]] == 0) {
            print "there are no " kinds[i] " points" >"/dev/stderr"
            exit 1
        }
        printf "%-10s %6d of %6d hit, %5.1f%%\n", kinds[i], hit[kinds[i]], points[kinds[i]],
            100 * hit[kinds[i]] / points[kinds[i]]
    }
}
