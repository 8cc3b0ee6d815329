#!/usr/bin/env bash
# compile.sh FILE LIBRARY [g++ flags]: makes a library of device code, for a program that holds the
# emulator and exports it (-rdynamic).
set -euo pipefail
source=$1 library=$2
shift 2
flags=(-std=c++17 -w -fPIC -ffp-contract=off -fno-extern-tls-init -fno-gnu-unique "$@")

# CUDA has no other way than PTX to ask for the size of the dynamic shared memory.
size='asm[a-z ]*\("mov.u32 %0, %%dynamic_smem_size;" *: *"=r"\((\w+)\)\)'
echo 'EMULATOR_DEFINE_DYNAMIC_SHARED;' | cat "$source" - |
    g++ "${flags[@]}" -DEMULATOR_DEVICE_ONLY -I"$(dirname "$0")" -include device.h -E -x c++ - |
    sed -E "/dynamic_smem_size/s/$size/\1 = emulator::dynamic_shared_bytes()/g" |
    g++ "${flags[@]}" -c -x c++-cpp-output - -o "$library.o"

# Each `extern __shared__` array is a thread-local symbol that nothing defines.
readelf -sW "$library.o" |
    awk '$4 == "TLS" && $7 == "UND" { print $8 " = emulator_dynamic_shared;" }' >"$library.ld"
g++ -shared -Wl,-Bsymbolic "$@" "$library.o" "$library.ld" -o "$library"
rm "$library".{o,ld}
