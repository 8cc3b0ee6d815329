// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ int first_set(unsigned v, unsigned *s) {
    for (int i = 0; i < 4; i++) {
        s[threadIdx.x] = v >> i;
        __syncthreads();
        unsigned lead = s[0];
        __syncthreads();
        switch (lead & 3) {
        case 0: return i;
        case 1: continue;
        }
        for (int k = 0; k < 2; k++)
            if (lead >> (k + 2) & 1) return 10 + k;
    }
    return -1;
}
__global__ void helper_returns_in_loop(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = 0;
    for (int i = 0; i < 2; i++) {
        if (first_set(in[g] + i, s) < 2) continue;
        v += 1 + i;
    }
    out[g] = v + t;
}
