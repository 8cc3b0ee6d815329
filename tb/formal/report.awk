# Prints the results of prove.sh and reach.sh: a line for each property, cover and fault, and one
# for all the helpers. Make calls it only once all have passed.

function end_table() {
    if (helpers) printf "  %-26s %7.1f s  proved\n", helpers " helpers", helper_seconds
    helpers = helper_seconds = 0
}

FNR == 1 {
    end_table()
    parts = split(FILENAME, part, "/")
    title = "planted faults"
    if (part[parts] == "covers.txt") title = "covers"
    if (part[parts] == "proofs.txt") title = "proofs without a bound, assuming only a first reset"
    print part[parts - 1] ": " title
}

/^h_/ {
    helpers++
    helper_seconds += $2
    next
}

{ printf "  %-26s %7.1f s %s\n", substr($1, 3), $2, substr($0, length($1 $2) + 2) }

END { end_table() }
