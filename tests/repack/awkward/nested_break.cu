// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void nested_break(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    for (int i = 0; i < 4; i++) {
        s[t] = v;
        __syncthreads();
        for (int k = 0; k < 32; k++) {
            if (s[k] % 5 == t % 5) break;
            if (s[k] % 97 == 0 && i == 3) return;
            v += k;
        }
        if (s[0] % 3 == 0) {
            v++;
            break;
        }
        __syncthreads();
    }
    out[g] = v;
}
