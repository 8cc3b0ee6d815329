#!/usr/bin/env bash
# Uses an installed ctas as a user would, from another folder.
# usage: tests/install/use.sh PREFIX
prefix=$(realpath "$1")
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/../command/common.sh" "$prefix/bin/ctas"
user=$root/tests/install/user.c
strict=(-Wall -Wextra -Wpedantic -Werror)
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

version=$(pkg-config --modversion ctas)
[[ $(ctas --version) == "ctas $version" ]] || fail "ctas --version is not $version"

builds_and_runs() { # COMPILER ARGUMENTS...
    "$@" -o "$scratch/user"
    [[ $("$scratch/user") == "1450 $version" ]] || fail "a wrong result from: $*"
}

read -ra include <<<"$(pkg-config --cflags ctas)"
read -ra shared <<<"$(pkg-config --libs ctas)"
read -ra static <<<"$(pkg-config --static --libs ctas | sed 's/-lctas/-l:libctas.a/')"
read -ra c <<<"$CC -std=c11 ${strict[*]} ${include[*]}"
read -ra cxx <<<"$CXX -std=c++17 ${strict[*]} ${include[*]} -x c++"

"${c[@]}" -fsyntax-only -x c "$prefix"/include/ctas/*.h
"${cxx[@]}" -fsyntax-only "$prefix"/include/ctas/*.h
if [[ -n $(command -v clang++) ]]; then
    printf '#include "%s"\n' "$prefix"/include/ctas/*.h |
        clang++ -std=c++17 "${strict[@]}" "${include[@]}" -fsyntax-only -x c++ -
fi
builds_and_runs "${c[@]}" "$user" "${shared[@]}"
builds_and_runs "${c[@]}" "$user" "${static[@]}"
builds_and_runs "${cxx[@]}" "$user" "${shared[@]}"
builds_and_runs "${cxx[@]}" "$user" "${static[@]}"
! readelf -d "$scratch/user" | grep -q libctas || fail "the static program loads libctas"

for name in $(nm -g --defined-only -j "$prefix/lib/libctas.a"; nm -D --defined-only -j "$prefix/lib/libctas.so"); do
    [[ $name == ctas_* ]] || fail "the library exposes $name"
    grep -qw --exclude=throttle.h "$name" "$prefix"/include/ctas/*.h || fail "the library exposes $name"
done

[[ -f $(pkg-config --variable=rtldir ctas)/ctas_dispatcher.sv ]] || fail "the RTL is missing"
examples=$prefix/share/ctas/docs/examples
ctas run "$examples/pair.json" --policy "$examples/share_sms.c" >"$scratch/out"
if [[ -n $(command -v "${VERILATOR:-verilator}") ]]; then
    ctas run "$examples/pair.json" --backend lockstep --json >"$scratch/out"
    grep -q '"mismatches": 0' "$scratch/out" || fail "lockstep did not run"
else
    skip "lockstep, since there is no Verilator"
fi

page=$(sed 's/\\-/-/g' "$prefix/share/man/man1/ctas.1")
for word in $(all_helps | grep -o -- '--[a-z][a-z-]*' | sort -u); do
    [[ $page == *"$word"* ]] || fail "the man page lacks $word"
done
(cd "$root" && tests/command/examples.sh "$prefix/bin/ctas" "$prefix/share/ctas/docs")

if [[ -n $(command -v nvcc) ]]; then
    cp -r "$examples/share" "$scratch"
    $MAKE -s -C "$scratch/share" ARCH=sm_90
    status=0
    "$scratch/share/share" 2>"$scratch/out" || status=$?
    ((status == 3)) || fail "without a GPU the example exits with $status: $(<"$scratch/out")"
else
    skip "building docs/examples/share, since there is no nvcc"
fi
