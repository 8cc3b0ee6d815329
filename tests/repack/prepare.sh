#!/usr/bin/env bash
# prepare.sh BUILD FOLDER FIRST:END FILE...: repacks the files, and the random kernels of those
# seeds, into FOLDER/cases for repack_judge. Each file holds a kernel of its own name.
# FACTORS in the environment replaces 2,4,8.
set -euo pipefail
shopt -s nullglob
build=$1 folder=$2 seeds=$3
shift 3
mkdir -p "$folder/random" "$folder/cases"
"$build/repack_judge" random "$folder/random" "${seeds%:*}" "${seeds#*:}"
for file in "$@" "$folder"/random/*.cu; do
    kernel=$(basename "$file" .cu)
    # Status 2 says that every variant was refused, which the judge reports.
    "$build/ctas" tune "$file" --kernel "$kernel" --prepare "$folder/cases/$kernel" \
        --factors "${FACTORS:-2,4,8}" >"$folder/log" 2>&1 ||
        [[ $? == 2 ]] || { cat "$folder/log" >&2; exit 1; }
done
rm -r "$folder/random" "$folder/log"
