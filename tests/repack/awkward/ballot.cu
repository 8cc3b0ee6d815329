// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void ballot(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned m = __ballot_sync(~0u, in[g] & 1);
    if (blockIdx.x & 1) m += __shfl_xor_sync(~0u, t, 1);
    out[g] = m;
}
