#!/usr/bin/env bash
# Run this on a host with a GPU and nvcc, in the folder that `make repack-bundle` leaves. It checks
# every variant against its original, and times those of the corpus.
set -euo pipefail
cd "$(dirname "$0")"
mkdir -p out
./repack_judge time cases/* >out/repack.csv
