#!/usr/bin/env bash
# Proves every property and helper of FOLDER/model.btor, in the order of a table, and prints a line
# for each. With a PATTERN it tries only those that match, which proves nothing by itself.
# usage: tb/formal/prove.sh TABLE FOLDER [PATTERN]
#
# A row is "CLAIM [each] [cases WIRE...] [now CLAIM...] [before CLAIM...]". The claim must follow
# from the earlier rows named after `now`, in the same cycle, and from any rows named after `before`,
# in the cycle before. With `before` it must also hold after a reset from any state. By induction on
# time and then on rows, all hold in every cycle after a reset.
#
# `each` proves the bits one at a time; NAME[] is then the bit of the same number, and NAME:N is
# bit N. `cases` tries every value of some s_ wires, in the cycle before. "NAME = CLAIM..." is a
# list. A word that begins with -- replaces CaDiCaL's option --unsat, should that lose its way.
set -euo pipefail
table=$1 out=$2 pattern=${3-}
# shellcheck source=tb/formal/solve.sh
source "$(dirname "$0")/solve.sh"

declare -A widths earlier lists
while read -r claim width; do widths[$claim]=$width; done < <(outputs '^[phs]_')

refuse() {
    echo "$table: $1" >&2
    exit 2
}

# solve_cases CLAIM TERM...: the caller's `splits` holds the bits to try both ways.
solve_cases() {
    local values i fixed signs=('!' :)
    for ((values = 0; values < 1 << ${#splits[@]}; values++)); do
        fixed=()
        for i in "${!splits[@]}"; do fixed+=("0${signs[values >> i & 1]}${splits[i]}"); done
        solve "$1" 0=reset_i:0 "${fixed[@]}" "${@:2}"
        [[ $verdict == impossible ]] || break
    done
}

# prove_bit CLAIM SUFFIX WORD...: the suffix is empty or ":BIT".
prove_bit() {
    local claim=$1 suffix=$2 word name section='' now=() before=() splits=() expect=--unsat
    for word in "${@:3}"; do
        name=${word%%[:[]*}
        if [[ $word =~ ^(each|cases|now|before)$ ]]; then
            section=$word
        elif [[ $word == --* ]]; then
            expect=$word
        elif [[ $section == cases && $word == *\[\] ]]; then
            splits+=("$name$suffix")
        elif [[ $section == cases && ${widths[$word]-} ]]; then
            mapfile -t -O ${#splits[@]} splits < <(seq -f "$word:%g" 0 $((widths[$word] - 1)))
        elif [[ $section == now && ${earlier[$name]-} ]]; then
            now+=(":${word/\[\]/$suffix}")
        elif [[ $section == before && $name != s_* && ${widths[$name]-} ]]; then
            before+=("0:${word/\[\]/$suffix}")
        else
            refuse "$claim may not use $word"
        fi
    done
    now+=("!$claim$suffix")
    if [[ $section != before ]]; then
        solve "$claim" "${now[@]/#/0}"
        return
    fi
    solve "$claim" 0=reset_i:1 "${now[@]/#/1}"
    [[ $verdict != impossible ]] || solve_cases "$claim" "${before[@]}" "${now[@]/#/1}"
}

failed=0
while read -ra words; do
    if [[ ${words[1]-} == = ]]; then
        lists[${words[0]}]=${words[*]:2}
        continue
    fi
    row=()
    for word in "${words[@]}"; do
        read -ra list <<<"${lists[$word]-$word}"
        row+=("${list[@]}")
    done
    claim=${row[0]} seconds=0 suffixes=('')
    [[ ${widths[$claim]-} ]] || refuse "$claim is no claim"
    [[ ${row[1]-} != each ]] || mapfile -t suffixes < <(seq -f :%g 0 $((widths[$claim] - 1)))
    if [[ $claim =~ $pattern ]]; then
        for suffix in "${suffixes[@]}"; do
            prove_bit "$claim" "$suffix" "${row[@]:1}"
            [[ $verdict == impossible ]] || break
        done
        case $verdict in
        impossible) echo "$claim $seconds proved" ;;
        possible) echo "$claim$suffix $seconds FAILED: see $out/$claim.trace" && failed=1 ;;
        *) echo "$claim$suffix $seconds $verdict" && failed=1 ;;
        esac
    fi
    earlier[$claim]=1
done < <(rows "$table")

for claim in "${!widths[@]}"; do
    [[ $claim == s_* || ${earlier[$claim]-} ]] || refuse "$claim has no row"
done
exit "$failed"
