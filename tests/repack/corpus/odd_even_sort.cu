// check: --grid 8 --block 16 u32:256=random
// time: --grid 16384 --block 64 u32:2097152=random

// Stops as soon as a pass swaps nothing.
__global__ void odd_even_sort(unsigned *data) {
    __shared__ unsigned s[128];
    const int n = 2 * blockDim.x, t = threadIdx.x;
    unsigned *row = data + blockIdx.x * n;
    s[t] = row[t];
    s[t + n / 2] = row[t + n / 2];
    for (;;) {
        int swapped = 0;
        for (int phase = 0; phase < 2; phase++) {
            __syncthreads();
            const int i = 2 * t + phase;
            if (i + 1 >= n || s[i] <= s[i + 1]) continue;
            const unsigned larger = s[i];
            s[i] = s[i + 1];
            s[i + 1] = larger;
            swapped = 1;
        }
        if (!__syncthreads_or(swapped)) break;
    }
    row[t] = s[t];
    row[t + n / 2] = s[t + n / 2];
}
