// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void vote_in_while(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g] % 9;
    unsigned n = 0;
    while (__syncthreads_count(v > 0) > 3) {
        if (v) v--;
        n++;
        if (n == 2) continue;
        n += 2;
    }
    out[g] = n + v;
}
