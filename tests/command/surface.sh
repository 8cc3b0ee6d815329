#!/usr/bin/env bash
# Fails if anything in surface.txt has gone. With `update`, adds what is new to that list.
# usage: tests/command/surface.sh CTAS LIBCTAS.so [update]
library=$(realpath "$2")
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/common.sh"
list=$root/tests/command/surface.txt examples=$root/docs/examples

# These are installed only because the CUDA headers need them, and may change.
private=(
    'headers: (launch|throttle)\.h' 'headers: (device|policies|persistent|coalesce_(device|step))\.cuh'
    'names in headers: (ctas_launch|ctas_coalesced_.*|CTAS_COALESCED_BYTES)'
    'names in headers: CTAS_COALESCE_(MOST_WARPS|NAMED_BARRIERS|PARAMETER_BYTES)'
    'ctas_coalesced_.*' 'ctas_coalescing: (parts|warps)'
    'ctas_job: (grid|block|shape|arguments|argument_bytes|kernel|launch|ballast)'
)

# Each of these prints lines of the form "GROUP: NAME".

in_headers() {
    local header
    for header in "$root"/{cmodel,driver,kernels}/include/ctas/*; do
        [[ $header != */launch.h && $header != */throttle.h ]] || continue
        cc -x c -fpreprocessed -dD -E -P -w "$header" >"$scratch/header"
        echo "headers: ${header##*/}"
        [[ $header == *.h ]] || continue
        grep -oE '\b(ctas|CTAS)_\w+' "$scratch/header" |
            sed -E '/_H$|^ctas_(in_all|started|per_sm)$/d; s/^/names in headers: /'
        awk '/^(typedef )?struct[a-z_ ]*{$/ { inside = 1; members = ""; tag = $2; next }
            inside && /^}/ {
                inside = 0
                gsub(/[} ;]/, "")
                gsub(/\[[^]]*\]| *#ifdef[^;]*/, "", members)
                gsub(/\)\([^;]*;/, ";", members)
                while (match(members, /[a-z0-9_]+[,;]/)) {
                    print ($0 == "" ? tag : $0) ": " substr(members, RSTART, RLENGTH - 1)
                    members = substr(members, RSTART + RLENGTH)
                }
            }
            inside { members = members $0 }' "$scratch/header"
    done
}

# A flag counts if the help names it and the parser knows it.
flags() {
    local words
    all_helps | awk '/^=== / { command = substr($0, 5); print command, "--help" }
        /^(usage:|  +(-|ctas ))/ && !examples {
            line = $0
            if (line ~ /^ +-/) { sub(/^ +/, "", line); sub(/  .*/, "", line) }
            for (; match(line, /--[a-z][a-z-]*/); line = substr(line, RSTART + RLENGTH))
                print command, substr(line, RSTART, RLENGTH)
        }
        /^$/ || /^=== / { examples = 0 }
        /^examples?:/ { examples = 1 }' | sort -u |
        while read -ra words; do
            [[ $("${words[@]}" --help 2>&1) == "ctas: unknown "* ]] ||
                echo "${words[*]:0:${#words[@]}-1}: ${words[-1]}"
        done
    ctas --version >"$scratch/out" && echo "ctas: --version"
}

# The members of a command's JSON, which it indents by one space a level.
members() { # ARGUMENT...
    { ctas "$@" --json 2>"$scratch/out" || fail "$*: $(<"$scratch/out")"; } |
        awk -v group="JSON of $1" '{ depth = match($0, /[^ ]/) - 1; name[depth] = "" }
            match($0, /^ *"[^"]*":/) {
                name[depth] = "." substr($0, depth + 2, RLENGTH - depth - 3)
                path = ""
                for (i = 1; i <= depth; i++) path = path name[i]
                if (path !~ /settings\./) print group ": " substr(path, 2)
            }'
}

first_words() { # LIST
    ctas list "$1" | awk -v list="$1" '/^$/ { exit } $1 == "--set" { sub(/=.*/, ""); $1 = $2 }
        $1 !~ /^(key|name)$/ { print list ": " $1 }'
}

# The parameters and ports of the modules that a user instantiates.
in_rtl() {
    local module
    for module in dispatcher monitor apb retire_arbiter; do
        sed -n "/^module/,/^);/ { /include/ r $root/rtl/ctas_ports.svh
            p }" "$root/rtl/ctas_$module.sv" |
            sed -nE "s| *//.*||; s/^ *(input|output|parameter) [^=]*[] ](\w+)( = .*|,)?$/ctas_$module.sv: \2/p"
    done
}

present() {
    nm -D --defined-only -j "$library" | sed 's/^/libctas: /'
    in_headers
    flags
    for kind in keys gpus policies studies; do first_words $kind; done
    in_rtl
    members run "$examples"/{pair,stream}.json "$root/tests/stored/workload.json" --backend lockstep
    members run "$examples/blocked.json" --advice
    members warp "$examples/mix.json"
    members study gang
    ctas warp --list | sed -n 's/^  \([a-z][a-z0-9_.-]*\)  .*/ctas warp --list: \1/p'
    ctas sweep "$examples/uneven.json" --seeds 1:2 | sed -n '1 s/^\|,/\ncolumns of sweep: /gp' | sed 1d
    members occupancy --block 32
    members compare "$examples"/h100_streams.{json,csv.gz}
    members plan "$examples/batch.json"
    members verify --seeds 1 --size 3 --cycles 100
}

promised() {
    awk '/^[^ #]/ { group = $0 } /^ / { for (i = 1; i <= NF; i++) print group, $i }' "$list" | sort -u
}

# Or a flag could never be added that starts as an older one does.
! ctas occupancy --block 32 --js 2>"$scratch/out" || fail "a part of a flag is taken for the flag"
! ctas occupancy --blo 32 2>"$scratch/out" || fail "a part of a flag is taken, with its value"
grep -q 'did you mean "--block"' "$scratch/out" || fail "a part of a flag gives: $(<"$scratch/out")"

present | grep -vxEf <(printf '%s\n' "${private[@]}") | sort -u >now
promised >before
gone=$(comm -13 now before)
[[ -z $gone ]] || fail "these are promised, and have gone:"$'\n'"$gone"
if [[ ${3-} == update ]]; then
    awk -F ': ' 'BEGIN { printf "# What releases have promised. `make surface` adds to it; nothing may leave it." }
        $1 != group { group = $1; printf "\n%s:", group; width = 100 }
        width + length($2) >= 100 { printf "\n   "; width = 3 }
        { printf " %s", $2; width += length($2) + 1 }
        END { print "" }' now >"$list"
fi
echo "public surface: all $(wc -l <before) promised names are there, and $(comm -23 now before | wc -l) new ones"
