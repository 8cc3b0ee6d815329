#!/usr/bin/env bash
# `make test-install`: installs into a scratch folder, and uses the result as a user would.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/prefix
strict=(-Wall -Wextra -Wpedantic -Werror)
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

fail() {
    echo "tests/install/check.sh: $*" >&2
    exit 1
}

builds_and_runs() { # COMPILER ARGUMENTS...
    "$@" -o "$scratch/user"
    [[ $("$scratch/user") == 1450 ]] || fail "a wrong result from: $*"
}

# As a packager does it: staged under DESTDIR, then moved to the prefix.
$MAKE -s install DESTDIR="$scratch/stage" PREFIX="$prefix"
[[ ! -e $prefix ]] || fail "DESTDIR was ignored"
mv "$scratch/stage$prefix" "$prefix"

read -ra include <<<"$(pkg-config --cflags ctas)"
read -ra shared <<<"$(pkg-config --libs ctas)"
read -ra static <<<"$(pkg-config --static --libs ctas | sed 's/-lctas/-l:libctas.a/')"
read -ra c <<<"$CC -std=c11 ${strict[*]} ${include[*]}"
read -ra cxx <<<"$CXX -std=c++17 ${strict[*]} ${include[*]} -x c++"

"${c[@]}" -fsyntax-only -x c "$prefix"/include/ctas/*.h
"${cxx[@]}" -fsyntax-only "$prefix"/include/ctas/*.h
builds_and_runs "${c[@]}" tests/install/user.c "${shared[@]}"
builds_and_runs "${c[@]}" tests/install/user.c "${static[@]}"
builds_and_runs "${cxx[@]}" tests/install/user.c "${shared[@]}"

for name in $(nm -g --defined-only -j "$prefix/lib/libctas.a"; nm -D --defined-only -j "$prefix/lib/libctas.so"); do
    [[ $name == ctas_* ]] || fail "the library exposes $name"
    grep -qw "$name" "$prefix"/include/ctas/*.h || fail "the library exposes $name"
done

[[ -f $(pkg-config --variable=rtldir ctas)/ctas_dispatcher.sv ]] || fail "the RTL is missing"
backend=lockstep
if [[ -z $(command -v "${VERILATOR:-verilator}") ]]; then
    echo "There is no Verilator, so the loading of an installed part is not tested." >&2
    backend=c
fi
"$prefix/bin/ctas" run docs/examples/pair.json --backend $backend >"$scratch/out"

if [[ -n $(command -v nvcc) ]]; then
    cp -r docs/examples/share "$scratch"
    $MAKE -s -C "$scratch/share" ARCH=sm_90
    status=0
    CUDA_VISIBLE_DEVICES='' "$scratch/share/share" 2>"$scratch/out" || status=$?
    ((status == 3)) || fail "without a GPU the example exits with $status: $(<"$scratch/out")"
else
    echo "There is no nvcc, so building docs/examples/share is skipped." >&2
fi

touch "$prefix/lib/ctas/users_own.so"
$MAKE -s uninstall PREFIX="$prefix"
left=$(find "$prefix" ! -type d -printf '%f ')
[[ $left == "users_own.so " ]] || fail "uninstalling left: $left"
echo "install: passed"
