#!/usr/bin/env bash
# Times `ctas repack` on two files of 2,000 lines: many kernels with host code, and one huge kernel.
# usage: tests/bench/repack.sh CTAS
set -euo pipefail
ctas=$1
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

head='#include <cuda_runtime.h>
#include <stdio.h>
#include <vector>
#define AT(i) s[(i) & 255]
__device__ float exchange(float *s, float v) {
    s[threadIdx.x] = v;
    __syncthreads();
    return s[threadIdx.x ^ 1];
}'
start='(const float *in, float *out, int n) {
    __shared__ float s[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    float sum = 0;'

stage() {
    cat <<END
    float v$1 = exchange(s, i < n ? in[i] : sum); // stage $1
    for (int d = 1; d < blockDim.x; d *= 2) {
        __syncthreads();
        if (s[0] > $1) break;
        float w = AT(t + d);
        __syncthreads();
        AT(t) += w;
    }
    __syncthreads();
    sum += v$1 * s[t];
END
}

{
    echo "$head"
    for k in $(seq 100); do
        printf '__global__ void k%s%s\n%s\n    out[i] = sum;\n}\n' "$k" "$start" "$(stage 1)"
        printf 'void run%s(std::vector<float> &v) {\n' "$k"
        printf '    printf("%%zu", v.size());\n    k%s<<<1, 256>>>(v.data(), v.data(), 9);\n}\n' "$k"
    done
} >"$folder/many.cu"
{
    printf '%s\n__global__ void k50%s\n' "$head" "$start"
    for k in $(seq 200); do stage "$k"; done
    printf '    out[i] = sum;\n}\n'
} >"$folder/one.cu"

for file in many one; do
    for way in threads blocks; do
        TIMEFORMAT="$file.cu, $(wc -l <"$folder/$file.cu") lines, --$way 8: %R s, %U + %S s of CPU"
        time "$ctas" repack "$folder/$file.cu" --kernel k50 "--$way" 8 -o "$folder/out.cu" \
            2>"$folder/log" || { cat "$folder/log" >&2; exit 1; }
    done
done
