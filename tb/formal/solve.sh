# shellcheck shell=bash
# What prove.sh and reach.sh share. They set `out`, the model's folder, and `expect`, a hint for
# the solver. QUERY comes from make.

limit=${FORMAL_SECONDS:-60}
TIMEFORMAT='%U %S'

# solve NAME TERM...: sets `verdict` to possible, impossible or TIMEOUT, and adds to `seconds`.
# What is possible leaves its values in NAME.trace. The limit is in CPU seconds, so that a busy
# machine reaches the same verdicts. A problem that was impossible before is not solved again.
solve() {
    local stem=${out:?}/$1 status=0 known
    shift
    "$QUERY" "$out/model.btor" "$stem.names" "$@" >"$stem.cnf"
    known=$out/impossible/$(sha256sum <"$stem.cnf" | cut -c-64)
    if [[ -f $known ]]; then
        status=20
        cp "$known" "$stem.time"
    else
        { time (ulimit -c 0 -t "$limit" && cadical -q "${expect:?}" "$stem.cnf"); } \
            >"$stem.answer" 2>"$stem.time" || status=$?
    fi
    seconds=$(awk -v sum="$seconds" 'END { printf "%.1f", sum + $1 + $2 }' "$stem.time")
    rm -f "$stem.trace"
    # shellcheck disable=SC2034 # the caller reads it
    case $status in
    10) verdict=possible && trace "$stem" >"$stem.trace" ;;
    20) verdict=impossible && mkdir -p "$out/impossible" && cp "$stem.time" "$known" ;;
    137 | 152) verdict=TIMEOUT ;;
    *) cat "$stem.time" >&2 && exit 2 ;;
    esac
    rm -f "$stem".{cnf,names,answer,time}
}

# Lines of "CYCLE NAME BITS", highest bit first. A bit that played no part is a dash.
trace() {
    awk 'NR == FNR { for (i = 2; $1 == "v" && i <= NF; i++) high[$i] = 1; next }
        {
            bits = ""
            for (i = NF; i > 2; i--) bits = bits ($i == 0 ? "-" : $i in high)
            if (bits ~ /[01]/) print $1, $2, bits
        }' "$1.answer" "$1.names"
}

# The rows of a table, less comments. A line that begins with a space continues the one before.
rows() {
    awk '/^#/ || !NF { next } /^ / { printf "%s", $0; next } { printf "\n%s", $0 }' "$1" | grep .
}

# The model's outputs that match a pattern, each with its width.
outputs() {
    awk -v pattern="$1" '$2 == "sort" { width[$1] = $4; next }
        $2 == "output" && $4 ~ pattern { print $4, width[$3] }
        { width[$1] = width[$3] }' "$out/model.btor"
}
