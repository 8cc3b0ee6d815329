#!/usr/bin/env bash
# Times the readers of text formats on small files repeated to a size, and to a tenth of it.
# usage: readers.sh LOAD MEGABYTES, from the root of the checkout
set -euo pipefail
load=$1 megabytes=$2
file=$(mktemp)
trap 'rm -f "$file"' EXIT
ncu=docs/results/h100/ncu

# Each of these writes about $1 bytes. Here the kernel's name is as long as PyTorch's usually are.
nsys_long() {
    sed -n 3p tests/fuzz/seeds/nsys.csv
    awk -v size="$1" 'BEGIN { for (i = 0; i * 275 < size; i++)
        printf "%.0f,4000,%d,%d,1,1,128,1,1,16,0.000,0.008,,,,,NVIDIA L20 (0),1,,7,\"void kernel<%d, %0170d>(int)\"\n",
            1e10 + i * 6000, i + 1, i % 500 + 1, i % 50, 0 }'
}

nsys_short() {
    awk -F , -v size="$1" 'NR == 1 { print; next }
        { start[NR] = $1; ns[NR] = $2; call[NR] = $3; rest[NR] = substr($0, length($1 $2 $3) + 3) }
        END { for (i = 0; size > 0; i++) for (r = 2; r <= NR; r++) {
            row = sprintf("%.0f,%d,%d%s", start[r] + 6e6 * i, ns[r], call[r] + 100 * i, rest[r])
            print row
            size -= length(row) + 1
        } }' docs/results/h100/nsys.csv
}

ncu_raw() {
    gzip -dc $ncu/raw.csv.gz | awk -v size="$1" 'NR <= 2 { print; next } { rows = rows $0 "\n" }
        END { for (i = 0; i * length(rows) < size; i++) printf "%s", rows }'
}

ncu_details() {
    gzip -dc $ncu/details.csv.gz | awk -F '"' -v size="$1" 'NR == 1 { print; next }
        { id[NR] = $2; rest[NR] = substr($0, 4); bytes += length }
        END { for (i = 0; i * bytes < size; i++) for (r = 2; r <= NR; r++) print id[r] + 7 * i rest[r] }'
}

traceg() {
    awk -v size="$1" 'BEGIN {
        for (i = 0; i < 100; i++) warp = warp "0030 ffffffff 1 R6 IMAD 2 R6 R3 0 0\n"
        ctas = int(size / 4 / length(warp))
        printf "-kernel name = k\n-grid dim = (%d,1,1)\n-block dim = (128,1,1)\n", ctas
        for (c = 0; c < ctas; c++) {
            printf "#BEGIN_TB\nthread block = %d,0,0\n", c
            for (w = 0; w < 4; w++) printf "warp = %d\ninsts = 100\n%s", w, warp
            print "#END_TB"
        } }'
}

printf '%-12s %8s %9s %16s %14s\n' format MB kernels 'MB per CPU s' 'peak MB'
for format in nsys_long nsys_short ncu_raw ncu_details traceg; do
    for size in $((megabytes / 10)) "$megabytes"; do
        $format $((size * 1000000)) >"$file"
        "$load" "$file" | awk -v format=$format -v bytes="$(wc -c <"$file")" \
            '{ printf "%-12s %8.0f %9d %16.0f %14.0f\n", format, bytes / 1e6, $1, bytes / 1e6 / $2, $3 / 1000 }'
    done
done
