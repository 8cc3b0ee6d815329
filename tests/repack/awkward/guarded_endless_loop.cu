// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void guarded_endless_loop(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    out[g] = 2;
    if (g >= 256 * (u - 7)) return;
    unsigned v = 0;
    for (unsigned i = 0; i != u; i += 2) v += in[(i + g) & 255];
    out[g] = v;
}
