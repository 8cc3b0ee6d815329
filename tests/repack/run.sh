#!/usr/bin/env bash
# Run this on a host with a GPU and nvcc, in the folder that `make repack-bundle` leaves. It checks
# every variant against its original, and times those of the corpus.
set -uo pipefail
cd "$(dirname "$0")" || exit
mkdir -p out
mapfile -t timed < <(grep -l '^// time:' cases/*/original.cu | xargs dirname)
./repack_judge time "${timed[@]}" >out/repack_times.csv
status=$?
# Left to itself, nvcc may fuse other multiplies and adds in a variant than in the original.
NVCC_APPEND_FLAGS=-fmad=false ./repack_judge check cases/* >out/repack_checks.csv && exit "$status"
